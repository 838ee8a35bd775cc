use_default_settings: true
server:
  # The secret key comes from SEARXNG_SECRET. The limiter would refuse a program after four calls.
  limiter: false
search:
  formats: [html, json]
