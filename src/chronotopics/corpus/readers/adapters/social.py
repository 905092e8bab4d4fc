"""Tweets and Reddit posts, with their whole text."""

import re
from datetime import UTC, datetime
from html import unescape
from typing import Any

from dateutil import parser

from chronotopics.corpus.readers.companions import LONG_POSTS
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.json_records import flat, json_objects
from chronotopics.corpus.readers.records import Cells, or_set_aside

_FIRST_ID_MS = 1288834974657
_NO_TWEET = {"meta", "errors", "search_metadata", "limit", "delete"}  # an empty page, or a stream's notice


def _whole_text(tweet: dict[str, Any], context: dict[str, Any]) -> str:
    """`text` is cut short in long tweets and in retweets."""
    for other in tweet.get("referenced_tweets") or []:
        if other.get("type") == "retweeted" and "text" in (original := context.get(other.get("id"), other)):
            tweet = original
    tweet = tweet.get("retweeted_status") or tweet
    longer = tweet.get("extended_tweet") or tweet.get("note_tweet") or tweet
    return unescape(longer.get("full_text") or longer.get("text") or "")


def _long_posts(file: File, encoding: str) -> dict[int, str]:
    """An archive keeps the whole of a long post apart, with nothing but its second to match it by."""
    beside = file.beside(LONG_POSTS) if file.suffix == ".js" else None
    notes = (
        (item.get("noteTweet", {}) for item in json_objects(beside, encoding, ("noteTweet",)))
        if beside
        else ()
    )
    return {_second(note["createdAt"]): note["core"]["text"] for note in notes if "core" in note}


def _second(moment: str) -> int:
    return int(parser.parse(moment).timestamp())


def _sent(tweet: dict[str, Any]) -> Any:
    """Version 2 gives the time only if asked, but every id since November 2010 starts with it."""
    number = str(tweet.get("id", ""))
    if "created_at" in tweet or not (number.isdigit() and len(number) > 14):
        return tweet.get("created_at")
    return datetime.fromtimestamp(((int(number) >> 22) + _FIRST_ID_MS) // 1000, UTC).isoformat()


def _tweet(tweet: dict[str, Any], context: dict[str, Any], long_posts: dict[int, str]) -> dict[str, Any]:
    text, sent = _whole_text(tweet, context), _sent(tweet)
    if long_posts and "…" in text:
        near = (long_posts.get(_second(sent) + late, "") for late in (0, 1, -1, 2, -2))
        # Only the short form starts with those it answers, and its links are shortened.
        start = re.sub(r"^(@\w+ )+", "", text.partition("…")[0].partition("https://")[0])[:40]
        text = next((whole for whole in map(unescape, near) if whole and start in whole), text)
    return flat(tweet) | {"text": text} | ({"created_at": sent} if sent else {})


def twitter(file: File, encoding: str) -> Cells:
    long_posts = _long_posts(file, encoding)
    for page in json_objects(file, encoding, unless=("data", "statuses", "id", "tweet")):
        context = {tweet["id"]: tweet for tweet in page.get("includes", {}).get("tweets", [])}
        tweets = page.get("data") or page.get("statuses") or page.get("tweet") or page
        if tweets is page and "id" not in page and page.keys() & _NO_TWEET:
            continue
        for tweet in tweets if isinstance(tweets, list) else [tweets]:
            yield or_set_aside(_tweet, tweet, context, long_posts)


def _post(item: dict[str, Any]) -> dict[str, Any]:
    post = item.get("data", item) if "kind" in item else item
    own = post.get("selftext") if post.get("selftext") not in ("[deleted]", "[removed]") else None
    text = post.get("body") or "\n\n".join(filter(None, [post.get("title"), own]))
    return flat(post) | {"body": unescape(text)}


def reddit(file: File, encoding: str) -> Cells:
    return (or_set_aside(_post, item) for item in json_objects(file, encoding))
