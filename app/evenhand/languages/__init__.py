"""Language packs: the words that rules need, as `<language code>/<topic>.toml`."""

from evenhand.languages.loader import LANGUAGE_CODES, load_topic, load_topics, merge_words

__all__ = ["LANGUAGE_CODES", "load_topic", "load_topics", "merge_words"]
