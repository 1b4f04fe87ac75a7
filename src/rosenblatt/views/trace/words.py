"""Everything that a trace says, in English and in the book's Chinese. Formulas are between $."""

from rosenblatt.errors import InputError
from rosenblatt.views.document import Line, Math

LANGUAGES = ("en", "zh")
_WORDS = {
    "title primal": ("The perceptron in primal form", "感知机学习算法的原始形式"),
    "title dual": ("The perceptron in dual form", "感知机学习算法的对偶形式"),
    "primal": ("Primal form", "原始形式"),
    "dual": ("Dual form", "对偶形式"),
    "first": ("the first mistake", "第一个误分类点"),
    "cyclic": ("the next mistake, going round", "循环扫描到的下一个误分类点"),
    "random": ("a random mistake (seed {seed})", "随机选取的误分类点（种子 {seed}）"),
    "picks": ("the row that you picked", "指定的误分类点"),
    "setting": (
        "Each update corrects {order}, with $η = {eta}$.",
        "每次修正{order}，$η = {eta}$。",
    ),
    "positive": ("Positive class ({label}): ", "正类（{label}）："),
    "negative": ("Negative class ({label}): ", "负类（{label}）："),
    "rows": ("{n} of {total} rows", "{total} 个点中的 {n} 个"),
    "features": ("Features: ", "特征："),
    "comma": (", ", "，"),
    "update": ("update", "迭代次数"),
    "row": ("misclassified", "误分类点"),
    "none": ("none", "无"),
    "gram": ("Gram matrix, $x_i·x_j$:", "Gram 矩阵 $x_i·x_j$："),
    "recovered": ("From $α$: ", "由 $α$ 得 "),
    "shortened": (
        "This is shortened. Write it to a file to see all of it.",
        "以上有省略，写入文件可查看全部内容。",
    ),
    "converged": (
        "Converged after {n} update{s}: $w = {w}$, $b = {b}$.",
        "经过 {n} 次更新后收敛：$w = {w}$，$b = {b}$。",
    ),
    "hyperplane": ("Separating hyperplane: ${plane} = 0$", "分离超平面：${plane} = 0$"),
    "loop": (
        "Not converged: update {n} comes back to the state at update {start}.",
        "未收敛：第 {n} 次更新回到了第 {start} 次的状态。",
    ),
    "repeats": ("This loop repeats for ever: ${rows}$.", "此后将无限循环：${rows}$。"),
    "cap": (
        "Not converged: stopped at the cap of {n} update{s}.",
        "未收敛：已达到 {n} 次更新的上限。",
    ),
    "size": (
        "Not converged: stopped at {n} updates, the most that a trace of this data holds.",
        "未收敛：已达到此数据可记录的上限，共 {n} 次更新。",
    ),
    "picks ended": (
        "Not converged: the picks end after {n} update{s}.",
        "未收敛：指定的点已用完，共 {n} 次更新。",
    ),
    "still wrong": ("Still misclassified: ${rows}$.", "仍被误分类的点：${rows}$。"),
    "verdict": ("The data: {verdict}.", "数据：{verdict}。"),
    "separable": (
        "The data is separable, so more updates will do.",
        "数据线性可分，继续更新终将收敛。",
    ),
    "step": ("Update {k}: ", "第 {k} 次更新："),
    "start": ("Start", "初值"),
    "end": ("No mistake is left", "没有误分类点"),
    "weights": ("weights", "参数"),
    "score": ("score", "得分"),
    "test": ("test", "判定"),
    "a mistake": (", a mistake", "，误分类"),
    "gradient": ("gradient", "梯度"),
    "change": ("update", "更新"),
    "bias": ("bias", "偏置"),
    "loss": ("loss", "损失"),
    "mistakes": ("mistakes", "误分类点数"),
    "mistakes left": (
        ", with {n} of {total} rows misclassified",
        "，{total} 个点中有 {n} 个误分类",
    ),
    "ended well": ("Converged after {n} update{s}", "经过 {n} 次更新后收敛"),
    "ended badly": ("Not converged after {n} update{s}", "{n} 次更新后仍未收敛"),
    "relative score": ("score ÷ largest score", "得分 ÷ 最大得分"),
    "fewest": ("fewest so far", "迄今最少"),
    "row number": ("row", "样本序号"),
    "corrected": ("just corrected", "本次修正的点"),
    "before": ("before", "更新前"),
    "earlier": ("earlier", "此前的超平面"),
    "boundary": ("hyperplane", "超平面"),
    "play": ("Play", "播放"),
    "pause": ("Pause", "暂停"),
    "back": ("Back", "上一步"),
    "next": ("Step", "下一步"),
    "speed": ("updates a second", "每秒更新次数"),
    "keys": (
        "Keys: ← → step, space plays, Home and End jump.",
        "← → 单步，空格播放，Home、End 跳转。",
    ),
}


class Words:
    def __init__(self, lang: str) -> None:
        if lang not in LANGUAGES:
            raise InputError(f"There is no language '{lang}'. Choose en or zh.")
        self.lang, self._place = lang, LANGUAGES.index(lang)

    def __getitem__(self, key: str) -> str:
        return _WORDS[key][self._place]

    def line(self, key: str, **values: object) -> Line:
        """Fill in a sentence. It is split at each $ first, so a $ in a value starts no formula."""
        values["s"] = "" if values.get("n") == 1 else "s"
        parts = [part.format(**values) for part in self[key].split("$")]
        return [Math(part) if place % 2 else part for place, part in enumerate(parts)]
