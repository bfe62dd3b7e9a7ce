//! The words that say nothing about a topic, or little.

use std::sync::LazyLock;

use crate::words;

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

/// Everyday English words, which count half. A small library cannot show how common they are: one
/// description in two hundred says "find", and half of all requests do.
const EVERYDAY: &str = "access account accurate across actually add advice age ago almost along amount answer \
    anywhere area around article ask assist assistance available away back bad based basic \
    become begin behind best better big bit bring build call case certain change check choose \
    clear close come common complete consider could create current currently day describe detail \
    detailed different difficult done early easy end enough entire especially example experience \
    explain fact far feel find fine first follow found free full general go going good great \
    group guide hand happen happy hard high hope idea important include including info \
    information instead interest interested interesting keep kind large last late later latest \
    lead learn least leave less level life line list little long lot love low main major make \
    matter mean near nearby never new next nice number offer often old open option order part \
    particular past people perfect person place plan point popular possible present pretty \
    problem put question quick quickly quite rather read ready real reason recent recently \
    recommend recommendation regarding related relevant request result right run say see seem \
    send set several short side similar simple since small soon sort special specific start \
    state step still stuff suggest suggestion suitable sure take talk think time tip today \
    together top topic try trying turn two type understand upcoming various view well whole \
    wonder wondering work world year";

/// Whether a lower-case word says nothing.
pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let mut words: Vec<_> = ENGLISH.split(' ').chain(UNSPACED.split(' ')).collect();
        words.sort_unstable();
        words
    });
    WORDS.binary_search(&word).is_ok()
}

/// Whether a stem is that of an everyday word.
pub fn is_everyday(stem: &str) -> bool {
    static STEMS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let mut stems = Vec::from_iter(EVERYDAY.split(' ').map(|word| words::stem(word).into()));
        stems.sort_unstable();
        stems
    });
    STEMS.binary_search_by_key(&stem, String::as_str).is_ok()
}
