"""The perceptron as chapter 2 of Li Hang's 《统计学习方法》 states it, and its exact trace."""

from rosenblatt.textbook.result import Step, Trace, TraceState
from rosenblatt.textbook.run import trace

__all__ = ["Step", "Trace", "TraceState", "trace"]
