"""The forms that posts are written in. `$name` is a column: see `columns.py`."""

V1_USER = (
    '{"id":$author,"id_str":"$author","name":"Simulated account","screen_name":"sim_$author",'
    '"location":"$profile","description":"%(description)s"%(user)s}'
)
V1_ENTITIES = '{"hashtags":[$entities],"urls":[],"user_mentions":[],"symbols":[]}'
V1 = (
    '{"created_at":"$date $clock +0000 $year","id":$id,"id_str":"$id","text":"$prefix$text$tags",'
    f'"truncated":false,"user":{V1_USER},$point,"place":$place,$original"entities":{V1_ENTITIES}'
    '%(tweet)s,"lang":"en","timestamp_ms":"$ms"}\n'
)
V1_ORIGINAL = (
    '"retweeted_status":{"created_at":"$time","id":$id,"id_str":"$id","text":"$text$tags",'
    f'"truncated":false,"user":{V1_USER},"geo":null,"coordinates":null,"place":null,'
    f'"entities":{V1_ENTITIES}%(tweet)s,"lang":"en"}},'
)
V1_HASHTAG = '{"text":"$tag","indices":[$start,$end]}'
V1_POINT = (
    '"geo":{"type":"Point","coordinates":[$lat,$lon]},'
    '"coordinates":{"type":"Point","coordinates":[$lon,$lat]}'
)
V1_NO_POINT = '"geo":null,"coordinates":null'
V1_PLACE = (
    '{"id":"$place_id","place_type":"city","name":"$town","full_name":"$full_name",'
    '"country_code":"$country","bounding_box":{"type":"Polygon","coordinates":'
    '[[[$west,$south],[$west,$north],[$east,$north],[$east,$south]]]},"attributes":{}}'
)
# A tweet grows to its size by the fields that real ones carry, since a decoder skips many small
# fields more slowly than one long string.
_IMAGE = "https://images.example.org/profile_images/000000000000000000/simulated_normal.jpg"
V1_OPTIONAL = {
    "tweet": {
        "source": '<a href="https://example.org/tagdrift" rel="nofollow">tagdrift simulate</a>',
        **dict.fromkeys(("in_reply_to_status_id", "in_reply_to_status_id_str", "contributors")),
        **dict.fromkeys(("in_reply_to_user_id", "in_reply_to_user_id_str")),
        "in_reply_to_screen_name": None,
        **dict.fromkeys(("quote_count", "reply_count", "retweet_count", "favorite_count"), 0),
        **dict.fromkeys(("is_quote_status", "favorited", "retweeted", "possibly_sensitive"), False),
        "filter_level": "low",
    },
    "user": {
        **dict.fromkeys(("followers_count", "friends_count", "listed_count"), 241),
        **dict.fromkeys(("favourites_count", "statuses_count"), 10081),
        "created_at": "Mon Nov 08 12:00:00 +0000 2010",
        **dict.fromkeys(("url", "utc_offset", "time_zone", "lang", "following", "notifications")),
        **dict.fromkeys(("protected", "verified", "contributors_enabled", "is_translator"), False),
        **dict.fromkeys(("geo_enabled", "default_profile", "default_profile_image"), True),
        **dict.fromkeys(("profile_background_tile", "profile_use_background_image"), False),
        "translator_type": "none",
        "follow_request_sent": None,
        **{
            f"profile_{part}_color": "C0DEED"
            for part in ("background", "link", "sidebar_border", "sidebar_fill", "text")
        },
        **{
            f"profile_{part}": _IMAGE
            for part in (
                "image_url",
                "image_url_https",
                "banner_url",
                "background_image_url",
                "background_image_url_https",
            )
        },
    },
}

V2 = (
    '{"data":{"author_id":"$author","created_at":"$time","edit_history_tweet_ids":["$id"],'
    '$entities"geo":{$geo},"id":"$id","lang":"en",$reference"text":"$prefix$text$tags"},'
    '"includes":{"users":[{"id":"$author","location":"$profile","name":"Simulated account",'
    '"username":"sim_$author"}]$place$original},"matching_rules":[{"id":"1","tag":"simulated"}]}\n'
)
V2_ENTITIES = '"entities":{"hashtags":[$entities]},'
V2_HASHTAG = '{"start":$start,"end":$end,"tag":"$tag"}'
V2_POINT = ',"coordinates":{"type":"Point","coordinates":[$lon,$lat]}'
V2_GEO = '"place_id":"$place_id"'
V2_PLACE = (
    ',"places":[{"country_code":"$country","full_name":"$full_name","geo":{"type":"Feature","bbox":'
    '[$west,$south,$east,$north],"properties":{}},"id":"$place_id","place_type":"city"}]'
)
V2_REFERENCE = '"referenced_tweets":[{"type":"retweeted","id":"$id"}],'
V2_ORIGINAL = (
    ',"tweets":[{"author_id":"$author","created_at":"$time",$entities"id":"$id",'
    '"text":"$text$tags"}]'
)

FLAT = (
    '{"id":"$id","time_ms":$ms,"author":"$author","text":"$prefix$text$tags",'
    '"hashtags":[$hashtags]$retweet$point$place,"profile":"$profile"}\n'
)
FLAT_HASHTAG = '"$tag"'
FLAT_RETWEET = ',"retweet":true'
FLAT_POINT = ',"point":[$lon,$lat]'
FLAT_PLACE = ',"place":{"name":"$full_name","box":[$west,$south,$east,$north]}'

# The columns of twarc-csv that matter here.
CSV_HEADER = (
    "id,created_at,author_id,text,referenced_tweets.retweeted.id,author.location,"
    "geo.coordinates.coordinates,geo.full_name,geo.place_type,geo.country_code,geo.geo.bbox\n"
)
CSV = '$id,$time,$author,"$prefix$text$tags",$original,"$profile",$point,$place\n'
CSV_POINT = '"[$lon, $lat]"'
CSV_PLACE = '"$full_name",city,$country,"[$west, $south, $east, $north]"'
CSV_NO_PLACE = ",,,"
