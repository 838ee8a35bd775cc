"""How a provider's key looks while it is encrypted."""

SEALED = "sealed:"  # before its cipher text. Alone, it stands for a key that cannot be read
UNREADABLE_KEY = (
    "cannot be decrypted: set FACTDESK_SECRET_KEY to the secret that it was stored with (by "
    "default in secret.key, in the data folder of that time), or remove the entry and add it again"
)
