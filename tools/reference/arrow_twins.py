"""Writes a corpus again in the ways that pyarrow and Polars can. Usage: arrow_twins.py CORPUS FOLDER"""

import sys
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

LAYOUTS = {
    "plain": (pa.string(), pa.list_),
    "large": (pa.large_string(), pa.large_list),
    "view": (pa.string_view(), pa.list_),
    "dictionary": (pa.dictionary(pa.int32(), pa.string()), pa.list_),
}


def with_layout(table: pa.Table, layout: str) -> pa.Table:
    text, list_of = LAYOUTS[layout]
    types = {
        pa.string(): text,
        pa.list_(pa.string()): list_of(pa.string() if layout == "dictionary" else text),
    }
    fields = [field.with_type(types.get(field.type, field.type)) for field in table.schema]
    return table.combine_chunks().cast(pa.schema(fields, table.schema.metadata))


def write_with_pyarrow(table: pa.Table, path: Path, compression: str | None = None) -> None:
    new = pa.ipc.new_stream if path.suffix == ".arrows" else pa.ipc.new_file
    with new(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table, max_chunksize=97)


def main(corpus: str, folder: Path) -> None:
    table = pa.ipc.open_file(corpus).read_all()
    table.validate(full=True)
    frame = pl.read_ipc(corpus)
    levels = {"oldest": pl.CompatLevel.oldest(), "newest": pl.CompatLevel.newest()}
    for compression in ("uncompressed", "lz4", "zstd"):
        codec = None if compression == "uncompressed" else compression
        for layout in LAYOUTS:
            write_with_pyarrow(
                with_layout(table, layout), folder / f"pyarrow-{layout}-{compression}.arrow", codec
            )
        write_with_pyarrow(table, folder / f"pyarrow-stream-{compression}.arrows", codec)
        for name, level in levels.items():
            frame.write_ipc(
                folder / f"polars-{name}-{compression}.arrow", compression=compression, compat_level=level
            )
        categories = frame.with_columns(pl.col("speaker").cast(pl.Categorical))
        categories.write_ipc(folder / f"polars-categories-{compression}.arrow", compression=compression)
        frame.write_ipc_stream(folder / f"polars-stream-{compression}.arrows", compression=compression)
    # The same size and metadata, with other content.
    column = table.schema.get_field_index("speaker")
    edited = table.set_column(column, table.field(column), pc.ascii_upper(table["speaker"]))
    write_with_pyarrow(edited, folder.parent / "edited.arrow")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
