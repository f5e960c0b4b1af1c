"""Sources that state their own structure: spreadsheets, tables and data.json."""
