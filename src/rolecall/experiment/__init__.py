"""Experiments: their settings and presets, evolution, post-evaluation and run folders."""
