"""Tweets and Reddit posts, with their whole text."""

from html import unescape
from typing import Any

from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.json_records import flat, json_objects
from chronotopics.corpus.readers.records import Cells

_NO_TWEET = {"meta", "errors", "search_metadata", "limit", "delete"}  # an empty page, or a stream's notice


def _whole_text(tweet: dict[str, Any], context: dict[str, Any]) -> str:
    """`text` is cut short in long tweets and in retweets."""
    for other in tweet.get("referenced_tweets") or []:
        if other.get("type") == "retweeted" and "text" in (original := context.get(other.get("id"), other)):
            tweet = original
    tweet = tweet.get("retweeted_status") or tweet
    longer = tweet.get("extended_tweet") or tweet.get("note_tweet") or tweet
    return unescape(longer.get("full_text") or longer.get("text") or "")


def twitter(file: File, encoding: str) -> Cells:
    for page in json_objects(file, encoding, unless=("data", "statuses", "id", "tweet")):
        context = {tweet["id"]: tweet for tweet in page.get("includes", {}).get("tweets", [])}
        tweets = page.get("data") or page.get("statuses") or page.get("tweet") or page
        if tweets is page and "id" not in page and page.keys() & _NO_TWEET:
            continue
        for tweet in tweets if isinstance(tweets, list) else [tweets]:
            yield flat(tweet) | {"text": _whole_text(tweet, context)}


def reddit(file: File, encoding: str) -> Cells:
    for item in json_objects(file, encoding):
        post = item.get("data", item) if "kind" in item else item
        own = post.get("selftext") if post.get("selftext") not in ("[deleted]", "[removed]") else None
        text = post.get("body") or "\n\n".join(filter(None, [post.get("title"), own]))
        yield flat(post) | {"body": unescape(text)}
