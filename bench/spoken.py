"""Word error rate and CPU of speech models, and the CPU that subtitles add.

python bench/spoken.py speech --model base --lang de de.flac de.tsv
python bench/spoken.py subtitles
"""
