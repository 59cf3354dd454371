import pytest

from finds_hf.files import open_text, read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Ann: It’s £5 – ok\nBob: fine\n", "cp1252"),
        ("Иван: Привет, как дела?\nОля: Хорошо, спасибо\n", "cp1251"),
        ("Ann: 😀😀😀!!!! ☕☕\nB: ?!?!?! $$$ <3<3\n", "utf-8"),
        ("Zoë: 😀\n", "utf-8-sig"),
        ("Zoë: 😀\n", "utf-16"),
        ("A: 1+1-2 ~{ a\n", "ascii"),
        ("A: \x1b[31mred\x07\n", "utf-8"),
        ("", "utf-8"),
        pytest.param("Ann: hi\n" * 40_000 + "Zoë: late accent\n", "utf-8", id="late accent"),
    ],
)
def test_text_comes_back(tmp_path, text, encoding):
    path = tmp_path / "chat.txt"
    path.write_text(text, encoding, newline="\r\n")
    assert read_text(path) == text
    with open_text(path) as file:
        assert file.read() == text


def test_binary_file_is_refused(tmp_path):
    path = tmp_path / "photo.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    with pytest.raises(ValueError, match="photo.png is not a text file"):
        read_text(path)
