"""Local models. Only `engine` imports torch, so a role that uses `Models` stays small."""
