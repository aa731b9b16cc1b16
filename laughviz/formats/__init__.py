"""Files in and out, and the public corpora.

Reading goes through these steps, which `load` strings together:

1. `sources` lists the files in paths, folders, zips and uploads;
2. `readers` gives each to the reader of its format, which makes a `Document` of tracks;
3. `naming` fills in the annotators and clips that files leave unnamed, as `annotators` infers;
4. `merge` joins the tracks into clip records, for `corpus.build`.

`writers` are the way out. `vocabulary` and `times` hold what all readers know of names and times.
"""
