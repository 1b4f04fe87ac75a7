"""A model as an ONNX graph. This package needs the extra `onnx`."""
