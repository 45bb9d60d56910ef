"""What this machine can do, found by trying it. It loads on any system."""
