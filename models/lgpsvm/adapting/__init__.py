"""Adapting a model to another lab, from that lab's samples."""
