"""Whether a controller's communication is real: wired, signalling, listening and useful."""
