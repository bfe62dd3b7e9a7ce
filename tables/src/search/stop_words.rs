//! The words that say nothing about a topic.

/// English function words, and those with which one asks for something.
const ENGLISH: &str = "a able about above after again against all already also although always am \
    among an and another any anyone anything are aren as at be because been before being below \
    between both but by can cannot could couldn d did didn do does doesn doing don down during \
    each either else etc even ever every few for from further get gets getting give gives got had \
    has hasn have haven having he hello help her here hers hey hi him his how however i if in into \
    is isn it its itself just kindly know let like ll look looking m many may maybe me might mine \
    more most much must my myself need needed needs no nor not now of off on once one only onto or \
    other others our ours out over own per please provide re really s same shall she should show \
    since so some someone something such t tell than thank thanks that the their theirs them then \
    there these they thing things this those though through to too under until up upon us use used \
    uses using ve very via want wanted wants was wasn way we were what whatever when where whether \
    which while who whom whose why will with within without won would yes yet you your yours";

/// Chinese and Japanese particles and pronouns.
const UNSPACED: &str = "的 了 是 在 和 我 你 他 它 这 那 吗 呢 吧 把 被 请 个 与 或 及 如何 怎么 什么 一个 帮我 \
    の は が を に で と も へ です ます する して した ください から";

/// Whether a lower-case word is one of them.
pub fn is_stop_word(word: &str) -> bool {
    static WORDS: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
        let mut words: Vec<_> = ENGLISH.split(' ').chain(UNSPACED.split(' ')).collect();
        words.sort_unstable();
        words
    });
    WORDS.binary_search(&word).is_ok()
}
