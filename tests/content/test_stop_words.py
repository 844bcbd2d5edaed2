from tagdrift.content.stop_words import STOP_WORDS


def test_grammar_and_chat_are_stop_words_however_they_are_typed():
    words = "dont youre yall lol tonight también tambien você voce şimdi simdi إلى الى что नहीं"
    assert set(words.split()) <= STOP_WORDS


def test_what_means_something_in_english_is_no_stop_word():
    words = "fire war die son sea van pour mine hell shell ill uber fur ate solo hat man sin bin"
    assert not set(words.split()) & STOP_WORDS
