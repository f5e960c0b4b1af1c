"""Pages of tables and prose."""
