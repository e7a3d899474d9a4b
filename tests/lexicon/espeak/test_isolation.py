import multiprocessing

from lexicon.espeak.isolation import phonemize_in_subprocess

# eSpeak NG aborts with a buffer overflow when it spells this out.
CRASHING_TEXT = "းꩼႌစၞဘဦ႓ငꩭꩿၣꧭုꧩၜꩰႀ၏ꩧဍꧮါလꩰွꩻႝꧦ၉်၏ဲၥူွဂၱꩠꩱꩳꩮႀ၃ႜ႓၎ꩨ"


def test_espeak_crash_affects_only_the_text_that_caused_it():
    assert phonemize_in_subprocess(CRASHING_TEXT, "my") == []
    assert phonemize_in_subprocess("sí no", "es") == [["s", "i"], ["n", "o"]]


def test_forked_workers_do_not_share_the_child_process():
    phonemize_in_subprocess("a", "es")
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.starmap(
            phonemize_in_subprocess, [("sí", "es"), ("no", "es")] * 50, chunksize=1
        )
    assert results == [[["s", "i"]], [["n", "o"]]] * 50
