"""Other people's shot lists: files become rows, columns are mapped to fields, and rows are numbered as shots."""
