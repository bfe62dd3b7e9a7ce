//! The same library on rmcp's own stdio loop: what the benchmark and the differential test hold
//! the server against.

use rmcp::ServiceExt;

include!(env!("SKILLBAKE_CATALOG"));

fn main() -> Result<(), Box<dyn std::error::Error>> {
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let streams = (tokio::io::stdin(), tokio::io::stdout());
        skillbake_server::handler(&CATALOG)?.serve(streams).await?.waiting().await?;
        Ok(())
    })
}
