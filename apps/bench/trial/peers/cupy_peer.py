"""CuPy as a peer in the GPU trial."""

from arrays import Library, skip, time_array_work

try:
    import cupy
except ImportError as failure:
    skip(f"CuPy cannot be imported: {str(failure).strip().splitlines()[0]}")

if not cupy.cuda.is_available():
    skip("CuPy finds no GPU")

cupy.random.seed(1)
time_array_work(
    Library(
        name=f"CuPy {cupy.__version__}",
        random=lambda *shape: cupy.random.random(shape, dtype=cupy.float32),
        event=cupy.cuda.Event,
        milliseconds_between=cupy.cuda.get_elapsed_time,
    )
)
