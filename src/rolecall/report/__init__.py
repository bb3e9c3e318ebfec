"""Pictures and pages of what evolved."""
