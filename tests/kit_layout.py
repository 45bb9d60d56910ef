"""Where each kit has the file that its author edits, and the search bot that can replace it."""

AUTHORS_FILES = {
    "python": "bot.py",
    "typescript": "src/bot.ts",
    "go": "bot.go",
    "rust": "src/main.rs",
    "java": "src/main/java/Mine.java",
    "cpp": "bot.cc",
    "perl": "bot.pl",
}
SEARCH_EXAMPLES = {
    "typescript": "examples/search.ts",
    "go": "examples/search.go",
    "rust": "examples/search.rs",
    "java": "examples/Mine.java",
    "cpp": "examples/search.cc",
}
