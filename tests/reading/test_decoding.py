"""Finding the encoding when little of the text is outside ASCII."""

import pytest

WORDS = {
    "gbk": ["身高", "类别", "正", "特征1", "体重（kg）", "標籤"],
    "cp1252": ["âge", "Größe", "µm", "price(€)", "don’t"],
    "utf-8": ["−x", "身高", "âge", "µm"],
    "utf-8-sig": ["height", "身高"],
    "utf-16": ["height", "身高"],
}


@pytest.mark.parametrize("n_rows", [4, 2000])
@pytest.mark.parametrize("separator", [",", "|"])
@pytest.mark.parametrize(
    ("encoding", "word"), [(encoding, word) for encoding in WORDS for word in WORDS[encoding]]
)
def test_one_word_in_the_header_settles_the_encoding(read, encoding, word, separator, n_rows):
    rows = "7.60,6.82,negative\n0.36,8.69,positive\n" * (n_rows // 2)
    text = f"{word},width,label\n{rows}".replace(",", separator)
    assert read(text.encode(encoding)).features == [word, "width"]


def test_a_lone_minus_sign_is_utf_8(read):
    assert read("−1.5,2,1\n3,4,0\n").X.tolist() == [[-1.5, 2], [3, 4]]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("shift", range(6))
def test_the_first_chinese_word_may_cross_the_end_of_a_block(read, small_blocks, encoding, shift):
    text = f"a{'a' * shift},colour,label\n" + "1,red,0\n" * 61 + "2,蓝色,1\n" * 2
    assert read(text.encode(encoding)).schema.categories == {"colour": ["red", "蓝色"]}
