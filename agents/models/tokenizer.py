"""Turns one text or two into token ids, as the model's own tokenizer does.

A marker such as [SEP] inside a text stays text.
"""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from weakref import WeakValueDictionary

import sentencepiece
import tokenizers

from factdesk.agents.models.files import read_json

_RULES, _PIECES = "tokenizer.json", "pieces.model"
_vocabularies: WeakValueDictionary[bytes, Any] = WeakValueDictionary()


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]
    passage: dict[int, tuple[int, int]]  # as in `Output`


class Tokenizer(Protocol):
    def encode(self, texts: Sequence[str]) -> Tokens: ...


def has_tokenizer(folder: Path, config: dict[str, Any]) -> bool:
    older = {"bert": "vocab.txt", "roberta": "merges.txt"}.get(config["model_type"], _RULES)
    return (folder / _RULES).is_file() or (folder / older).is_file()


def write_tokenizer(folder: Path, into: Path, *, with_spans: bool) -> None:
    """A Unigram vocabulary goes to SentencePiece, which holds it in a fifth of the memory."""
    rules = read_json(folder / _RULES) or json.loads(_from_vocabulary(folder).to_str())
    model, added = rules["model"], rules["added_tokens"]
    is_plain = all(token["special"] for token in added) and not model.get("byte_fallback")
    if model.get("type") == "Unigram" and is_plain and not with_spans:
        markers = {token["id"] for token in added}
        (into / _PIECES).write_bytes(_pieces(model["vocab"], model["unk_id"], markers))
        empty = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
        rules |= {"model": empty, "added_tokens": []}
    rules |= {"padding": None, "truncation": None}
    (into / _RULES).write_text(json.dumps(rules), encoding="utf-8")


def read_tokenizer(folder: Path, max_tokens: int) -> Tokenizer:
    rules = tokenizers.Tokenizer.from_file(str(folder / _RULES))
    if not (folder / _PIECES).is_file():
        return _Whole(rules, max_tokens)
    pieces = (folder / _PIECES).read_bytes()
    key = hashlib.sha256(pieces).digest()  # the embedder and the multilingual reranker share one
    if (vocabulary := _vocabularies.get(key)) is None:
        vocabulary = _vocabularies[key] = sentencepiece.SentencePieceProcessor(model_proto=pieces)
    return _Unigram(rules, vocabulary, max_tokens)


def passage_of(encoding: tokenizers.Encoding) -> dict[int, tuple[int, int]]:
    places = enumerate(zip(encoding.sequence_ids, encoding.offsets, strict=True))
    return {at: span for at, (sequence, span) in places if sequence == 1}


class _Whole:
    def __init__(self, tokenizer: tokenizers.Tokenizer, max_tokens: int) -> None:
        self._tokenizer = tokenizer
        tokenizer.enable_truncation(max_tokens)
        tokenizer.encode_special_tokens = True

    def encode(self, texts: Sequence[str]) -> Tokens:
        encoding = self._tokenizer.encode(texts[0], texts[1] if texts[1:] else None)
        return Tokens(encoding.ids, encoding.type_ids, passage_of(encoding))


class _Unigram:
    """`rules` has no vocabulary: it normalises, splits into words, and shows where markers go."""

    def __init__(self, rules: tokenizers.Tokenizer, vocabulary: Any, max_tokens: int) -> None:
        self._normalizer, self._splitter = rules.normalizer, rules.pre_tokenizer
        self._vocabulary, self._max_tokens = vocabulary, max_tokens
        self._frames = {1: rules.encode("?"), 2: rules.encode("?", "?")}

    def encode(self, texts: Sequence[str]) -> Tokens:
        frame = self._frames[len(texts)]
        room = self._max_tokens - sum(frame.special_tokens_mask)
        parts = iter(_shortened([self._ids(text) for text in texts], room))
        ids, types = [], []
        for id_, type_, is_marker in zip(
            frame.ids, frame.type_ids, frame.special_tokens_mask, strict=True
        ):
            part = [id_] if is_marker else next(parts)
            ids += part
            types += [type_] * len(part)
        return Tokens(ids, types, {})

    def _ids(self, text: str) -> list[int]:
        normal = self._normalizer.normalize_str(text) if self._normalizer else text
        words = self._splitter.pre_tokenize_str(normal)
        return list(self._vocabulary.encode("".join(word for word, _ in words)))


def _shortened(parts: list[list[int]], room: int) -> list[list[int]]:
    """The longer of two texts loses its end first."""
    if len(parts) == 1:
        return [parts[0][:room]]
    shorter = min(parts, key=len)
    kept = min(len(shorter), room // 2)
    return [part[: kept if part is shorter else room - kept] for part in parts]


def _pieces(vocabulary: list[tuple[str, float]], unknown: int, markers: set[int]) -> bytes:
    from sentencepiece import sentencepiece_model_pb2

    model: Any = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    rules = model.normalizer_spec
    rules.add_dummy_prefix = rules.remove_extra_whitespaces = rules.escape_whitespaces = False
    for piece, score in vocabulary:
        model.pieces.add(piece=piece, score=score)
    for id_ in markers.intersection(range(len(vocabulary))):
        model.pieces[id_].type = model.SentencePiece.CONTROL
    model.pieces[unknown].type = model.SentencePiece.UNKNOWN
    return bytes(model.SerializeToString())


def _from_vocabulary(folder: Path) -> Any:
    """For the BERT and RoBERTa models that are older than tokenizer.json."""
    if (folder / "vocab.txt").is_file():
        lowercase = read_json(folder / "tokenizer_config.json").get("do_lower_case", True)
        return tokenizers.BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase)
    made = tokenizers.ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
    end, start = ((marker, made.token_to_id(marker)) for marker in ("</s>", "<s>"))
    made.post_processor = tokenizers.processors.RobertaProcessing(
        end, start, add_prefix_space=False
    )
    return made
