"""Short names that papers' titles do not hold. The year is that of the first public version."""

from collections.abc import Mapping

from factdesk.contracts.maps.model import Alias
from factdesk.contracts.maps.naming import slug

_VIT = "An Image is Worth 16x16 Words: Transformers for Image Recognition at Scale"
_BUILT_IN = {
    "ViT": (2020, _VIT),
    "Vision Transformer": (2020, _VIT),
    "Transformer": (2017, "Attention Is All You Need"),
    "BERT": (
        2018,
        "BERT: Pre-training of Deep Bidirectional Transformers for Language Understanding",
    ),
    "T5": (
        2019,
        "Exploring the Limits of Transfer Learning with a Unified Text-to-Text Transformer",
    ),
    "ResNet": (2015, "Deep Residual Learning for Image Recognition"),
    "CLIP": (2021, "Learning Transferable Visual Models From Natural Language StoryReviews"),
    "Swin": (2021, "Swin Transformer: Hierarchical Vision Transformer using Shifted Windows"),
    "MAE": (2021, "Masked Autoencoders Are Scalable Vision Learners"),
    "DiT": (2022, "Scalable Diffusion Models with Transformers"),
    "DeiT": (2020, "Training data-efficient image transformers & distillation through attention"),
    "DETR": (2020, "End-to-End Object Detection with Transformers"),
    "DINO": (2021, "Emerging Properties in Self-Supervised Vision Transformers"),
    "ConvNeXt": (2022, "A ConvNet for the 2020s"),
    "AlexNet": (2012, "ImageNet Classification with Deep Convolutional Neural Networks"),
    "VGG": (2014, "Very Deep Convolutional Networks for Large-Scale Image Recognition"),
    "U-Net": (2015, "U-Net: Convolutional Networks for Biomedical Image Segmentation"),
    "GAN": (2014, "Generative Adversarial Networks", "Generative Adversarial Nets"),
    "VAE": (2013, "Auto-Encoding Variational Bayes"),
    "DDPM": (2020, "Denoising Diffusion Probabilistic Models"),
    "LSTM": (1997, "Long Short-Term Memory"),
    "word2vec": (2013, "Efficient Estimation of Word Representations in Vector Space"),
    "GPT-2": (2019, "Language Models are Unsupervised Multitask Learners"),
    "GPT-3": (2020, "Language Models are Few-Shot Learners"),
    "LoRA": (2021, "LoRA: Low-Rank Adaptation of Large Language Models"),
    "RAG": (2020, "Retrieval-Augmented Generation for Knowledge-Intensive NLP Tasks"),
}


def alias_table(own: Mapping[str, Alias]) -> dict[str, Alias]:
    """By slug. A user's row wins, and one with no titles hides the built-in row."""
    built_in = {
        slug(name): Alias(name, tuple(map(str, titles)), int(str(year)), built_in=True)
        for name, (year, *titles) in _BUILT_IN.items()
    }
    return {key: alias for key, alias in sorted({**built_in, **own}.items()) if alias.titles}
