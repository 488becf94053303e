"""Bringing a production in: starting a show, importing and checking shot lists, and examining the machine."""
