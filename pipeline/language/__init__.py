"""What is known of each language. The knowledge is in the data files beside this one."""

from pipeline.language.profile import DEFAULT, FOLDER, Language, known_codes, load_language, read_table

__all__ = ["DEFAULT", "FOLDER", "Language", "known_codes", "load_language", "read_table"]
