"""The kernel perceptron, which is the dual form of the rule."""
