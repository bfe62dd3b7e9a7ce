"""FastMCP's skills provider on a library: on stdio, or on a loopback port if one is given."""

import sys
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.server.providers.skills import SkillsDirectoryProvider


def main() -> None:
    server = FastMCP("skills")
    server.add_provider(SkillsDirectoryProvider(roots=Path(sys.argv[1])))
    if len(sys.argv) < 3:
        server.run(show_banner=False, log_level="ERROR")
        return
    server.run(
        transport="http",
        host="127.0.0.1",
        port=int(sys.argv[2]),
        stateless_http=True,
        json_response=True,
        show_banner=False,
        log_level="ERROR",
    )


if __name__ == "__main__":
    main()
