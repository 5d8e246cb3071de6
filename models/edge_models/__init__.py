"""The model catalog, downloads, conversion and the llama.cpp runtime."""
