"""The live page. The browser keeps the points, and sends them all with each edit."""
