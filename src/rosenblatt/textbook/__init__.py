"""The perceptron as chapter 2 of Li Hang's 《统计学习方法》 states it, and its exact trace."""
