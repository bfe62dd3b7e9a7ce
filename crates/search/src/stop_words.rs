//! The words that say nothing about a topic, or little.

use std::sync::LazyLock;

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

/// The stems of everyday English words, in order. Skills cannot show how common they are: one
/// description in two hundred says "find", and half of all requests do.
const EVERYDAY: &str = "access account accur across actual add advic age ago almost along amount answer anywher area \
    around articl ask assist avail away back bad base basic becom begin behind best better big \
    bit bring build call case certain chang check choos clear close come common complet consid \
    could creat current day describ detail differ difficult done earli easi end enough entir \
    especi exampl experi explain fact far feel find fine first follow found free full general go \
    good great group guid hand happen happi hard high hope idea import includ info inform \
    instead interest keep kind larg last late later latest lead learn least leav less level life \
    line list littl long lot love low main major make matter mean near nearbi never new next \
    nice number offer often old open option order part particular past peopl perfect person \
    place plan point popular possibl present pretti problem put question quick quit rather read \
    readi real reason recent recommend regard relat relev request result right run say see seem \
    send set sever short side similar simpl sinc small soon sort special specif start state step \
    still stuff suggest suitabl sure take talk think time tip today togeth top topic tri turn \
    two type understand upcom various view well whole wonder work world year";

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
    static STEMS: LazyLock<Vec<&str>> = LazyLock::new(|| EVERYDAY.split(' ').collect());
    STEMS.binary_search(&stem).is_ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn everyday_words_are_found_by_their_stems() {
        assert!(super::EVERYDAY.split(' ').is_sorted());
        for word in ["accurate", "finding", "trying", "years"] {
            assert!(super::is_everyday(&crate::words::stem(word)), "{word}");
        }
    }
}
