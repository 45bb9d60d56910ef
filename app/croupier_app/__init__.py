"""The command line and the web site. Internal to Croupier."""
