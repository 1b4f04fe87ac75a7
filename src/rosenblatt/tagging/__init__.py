"""The structured perceptron, which gives a tag to each token of a sentence."""
