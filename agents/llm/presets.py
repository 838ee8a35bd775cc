"""What the set-up form fills in for each provider. An empty model name is the admin's to give."""

from factdesk.contracts.values import Value


class Preset(Value, frozen=True):
    name: str
    title: str
    url: str
    model: str
    context_tokens: int
    at_once: int = 6


PRESETS = (
    Preset("deepseek", "DeepSeek", "https://api.deepseek.com/v1", "deepseek-flash", 128_000),
    Preset(
        "qwen", "Qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-plus", 128_000
    ),
    Preset("openai", "OpenAI", "https://api.openai.com/v1", "gpt-4.1-mini", 128_000),
    Preset("anthropic", "Anthropic", "https://api.anthropic.com/v1", "", 128_000),
    Preset(
        "gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "", 128_000
    ),
    # Its own default window, past which it cuts a prompt in silence.
    Preset("ollama", "Ollama", "http://127.0.0.1:11434/v1", "", 4096, at_once=1),
    Preset("vllm", "vLLM", "http://127.0.0.1:8000/v1", "", 32_000),
    Preset("llama.cpp", "llama.cpp", "http://127.0.0.1:8080/v1", "", 4096, at_once=1),
)
