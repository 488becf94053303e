"""What people write: settings, cast, shot lists and the master registry."""
