"""From frozen files to a program, on this machine or in a container."""
