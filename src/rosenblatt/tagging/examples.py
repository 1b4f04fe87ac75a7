"""Tiny corpora to try the commands on. A language model wrote and labelled them."""

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.wording import listing, quoted

EXAMPLES = {
    "tags": """\
The/DET cat/NOUN sat/VERB on/ADP the/DET mat/NOUN ./PUNCT
A/DET dog/NOUN barked/VERB ./PUNCT
She/PRON walked/VERB to/ADP the/DET old/ADJ bridge/NOUN ./PUNCT
We/PRON watch/VERB the/DET boats/NOUN ./PUNCT
The/DET watch/NOUN stopped/VERB ./PUNCT
He/PRON painted/VERB a/DET small/ADJ door/NOUN ./PUNCT
They/PRON book/VERB a/DET room/NOUN in/ADP the/DET town/NOUN ./PUNCT
A/DET heavy/ADJ book/NOUN fell/VERB from/ADP the/DET shelf/NOUN ./PUNCT
Birds/NOUN sing/VERB in/ADP tall/ADJ trees/NOUN ./PUNCT
I/PRON opened/VERB it/PRON ./PUNCT
The/DET young/ADJ farmer/NOUN feeds/VERB them/PRON ./PUNCT
Rain/NOUN filled/VERB the/DET river/NOUN ./PUNCT
""",
    "words": """\
我们 学习 感知机 。
感知机 是 一 种 线性 模型 。
老师 今天 讲 算法 。
学生 喜欢 简单 的 模型 。
我 在 图书馆 学习 统计 。
这 个 算法 很 快 。
他们 用 数据 训练 模型 。
今天 的 天气 很 好 。
她 喜欢 看 书 。
我们 的 老师 写 了 3 本 书 。
学生 用 Python 写 程序 。
数据 越 多 ， 结果 越 好 。
""",
}


def example_corpus(name: str) -> str:
    if name not in EXAMPLES:
        raise InputError(
            tr(
                "There is no example corpus {name}. Choose from {choices}.",
                name=quoted(name),
                choices=listing(list(EXAMPLES)),
            )
        )
    return EXAMPLES[name]
