"""The wiring: settings, URLs, the server, backups and the console command."""
