/* The binary interface between a host and a plugin. C++ authors never meet it: see
 * <weft/sdk/plugin.hpp>.
 *
 * Compatibility
 *   - A host loads a plugin only if both have the same WEFT_ABI_MAJOR.
 *   - A struct that starts with `size` may grow at its end. Whoever fills it in stores its own
 *     sizeof there; a reader uses a later field only when `size` reaches past it.
 *   - Any other struct is frozen. Enumerations only gain values.
 *
 * Conventions
 *   - Text is UTF-8 and ends in a zero byte.
 *   - A list of pointers ends in NULL; NULL is an empty list.
 *   - Descriptions live as long as the library, which is never unloaded. Arguments are borrowed for
 *     the call unless a comment says otherwise. Whoever allocates, frees.
 *   - One thread at a time calls an instance; different instances may run at once.
 *   - No exception crosses. A call that fails returns a status and writes one line to `error`. */
#ifndef WEFT_ABI_H
#define WEFT_ABI_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_ABI_MAJOR 1
#define WEFT_EXPORT __attribute__((visibility("default")))

/* ---- Errors ---- */

typedef int32_t weft_status;
enum {
  WEFT_OK = 0,
  WEFT_FAILED = 1,   /* the run went wrong */
  WEFT_BAD_INPUT = 2 /* the caller can mend it */
};

typedef struct weft_error {
  char message[1024];
} weft_error;

/* ---- Tensors: strided views, with DLPack's codes for types and devices ---- */

enum { WEFT_MAX_DIMS = 6 };
enum { WEFT_INT = 0, WEFT_UINT = 1, WEFT_FLOAT = 2 };
enum { WEFT_DEVICE_CPU = 1, WEFT_DEVICE_CUDA = 2, WEFT_DEVICE_ROCM = 10 };

typedef struct weft_dtype {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes; /* always 1 */
} weft_dtype;

typedef struct weft_device {
  int32_t type;
  int32_t id;
} weft_device;

typedef struct weft_tensor {
  void* data;
  weft_device device;
  int32_t ndim; /* 0: no tensor */
  weft_dtype dtype;
  int64_t shape[WEFT_MAX_DIMS];
  int64_t strides[WEFT_MAX_DIMS];      /* in elements */
  int64_t global_shape[WEFT_MAX_DIMS]; /* of the whole array, of which this may be a rank's part */
  int64_t offset[WEFT_MAX_DIMS];       /* where the part starts in the whole */
} weft_tensor;

/* ---- Options ---- */

enum {
  WEFT_VALUE_NONE = 0,
  WEFT_VALUE_BOOLEAN = 1,
  WEFT_VALUE_INTEGER = 2,
  WEFT_VALUE_REAL = 3,
  WEFT_VALUE_TEXT = 4,
  WEFT_VALUE_LIST = 5,
  WEFT_VALUE_TABLE = 6
};

typedef struct weft_value {
  int32_t type;
  const char* key; /* of an item in a table */
  int64_t integer; /* also a boolean, as 0 or 1 */
  double real;
  const char* text;
  const struct weft_value* items; /* of a list or a table */
  int64_t count;
} weft_value;

enum { WEFT_SCALAR = 0, WEFT_ANY_LENGTH = -1 };

typedef struct weft_option {
  size_t size;
  const char* name; /* the long flag and the config key */
  const char* help;
  char flag;        /* the short flag, or 0 */
  int32_t type;     /* WEFT_VALUE_*; for a list, the type of its items */
  int32_t length;   /* WEFT_SCALAR, WEFT_ANY_LENGTH, or the length that the list must have */
  int32_t required; /* whether leaving it out is an error */
  weft_value default_value;                /* may be WEFT_VALUE_NONE */
  double minimum, maximum;                 /* inclusive, and may be infinite; both 0 for none */
  const char* const* choices;              /* the words that a text may be; none for any text */
  const struct weft_option* const* fields; /* of a table */
  /* NULL, or an input of WEFT_PORT_MESHES. The text then names a file, which a host reads into that
   * port under the text as it is. */
  const char* read_into;
} weft_option;

/* ---- Ports ---- */

enum {
  /* rows x columns [x channels]: grey, grey and alpha, RGB or RGBA. Elements are uint8 or uint16
   * over their whole range, or float32 or float64 with white at 1. */
  WEFT_PORT_IMAGE = 1,
  WEFT_PORT_MASK = 2,   /* an image that selects pixels */
  WEFT_PORT_ARRAY = 3,  /* any shape and type */
  WEFT_PORT_ARRAYS = 4, /* any number of arrays, by name */
  /* The next three are for simulators that make frames. */
  WEFT_PORT_PARTICLES = 5, /* float32, a row for each; the attribute `columns` names the columns */
  /* Named arrays: `vertices`, as particles are, and `triangles`, uint32 rows of three that count
   * the vertices of all ranks and run anticlockwise seen from outside. */
  WEFT_PORT_MESH = 6,
  /* Named arrays and attributes that hold a state. Bound to an input, the run goes on from it. */
  WEFT_PORT_CHECKPOINT = 7,
  WEFT_PORT_WEIGHTS = 8, /* a network's named arrays, with attributes that are all texts */
  WEFT_PORT_CURVES = 9,  /* named arrays of one length: the others are plotted against the first */
  WEFT_PORT_VIDEO = 10,  /* uint8: frames x rows x columns x RGB */
  WEFT_PORT_MESHES = 11, /* named arrays of float32: triangles x 3 corners x 3 coordinates */
  /* For frames. Named arrays of float32 over cubic cells, by z, y and x; one of vectors has a last
   * axis of 3. The cells start at the origin, and the attribute `voxel-size` is their side. The
   * array that `level-set` names holds signed distances, of which none is larger than `band`. */
  WEFT_PORT_GRIDS = 12
};
/* An output in a series has a new value at each frame; a solver's frames are its reports. A host
 * writes them into a folder. */
enum {
  WEFT_SERIES_NONE = 0,
  WEFT_SERIES_USUAL = 1,
  WEFT_SERIES_ON_REQUEST = 2,
  WEFT_SERIES_LATEST = 3 /* only the newest is kept; it is asked for along with the checkpoint */
};
enum { WEFT_PORT_INPUT = 0, WEFT_PORT_OPTIONAL_INPUT = 1, WEFT_PORT_OUTPUT = 2 };

typedef struct weft_port {
  size_t size;
  const char* name;
  const char* help;
  char flag;
  int32_t kind; /* WEFT_PORT_IMAGE, ... */
  int32_t role; /* WEFT_PORT_INPUT, ... */
  /* NULL, or an earlier port of the same role that this is another form of. It then has no flag of
   * its own: of a port and its forms, a host uses the one whose kind suits the user's file. */
  const char* form_of;
  int32_t series; /* WEFT_SERIES_* */
} weft_port;

typedef struct weft_named_tensor {
  const char* name;
  weft_tensor tensor;
} weft_named_tensor;

/* What a port holds. It cannot grow, so whatever else is to be said goes in `attributes`. */
typedef struct weft_data {
  weft_tensor tensor;              /* of an image, a mask or an array */
  const weft_named_tensor* arrays; /* of named arrays */
  int64_t array_count;
  /* None, or a table of facts about the data. An operation passes on those of an input that still
   * hold for an output, such as a file's header, whether or not it knows them. These are shared:
   *   channel-axis  integer  The axis that counts colours or signals, and is no dimension of space.
   *   has-alpha     boolean  The last of those channels is opacity.
   *   integers      text     The floats stand for integers of this type, such as "uint8". A file
   *                          that holds only integers gets them rounded to it.
   *   fps           real     Of a video, or of images in a series. */
  weft_value attributes;
  /* Of an output, set by the host for start() and for publish(). One that is not may be left unset.
   * So may one in a series that this run does not make. */
  int32_t wanted;
} weft_data;

/* ---- What the host lends to an operation ---- */

/* The ranks of one job. Ranks make matching calls in the same order, on host memory. A plugin's may
 * leave `fail`, `arrive` and `ranks_ahead` NULL. */
typedef struct weft_communicator {
  size_t size;
  void* self;
  int32_t rank, ranks;
  int32_t local_rank; /* among the ranks on this machine */
  int32_t cores;      /* this rank's share of the machine's; 0 for all */
  /* Rank r has filled bytes [starts[r], starts[r + 1]) of `whole`; afterwards all have them all. */
  weft_status (*all_gather)(void* self, void* whole, const int64_t* starts, weft_error* error);
  /* Sends to one rank while receiving from another. A rank of -1 skips that half. */
  weft_status (*exchange)(void* self, const void* send, int64_t send_bytes, int32_t to,
                          void* receive, int64_t receive_bytes, int32_t from, weft_error* error);
  /* Called by the host of a rank that cannot go on, and by it alone. The call that each other rank
   * is in, or makes next, then fails with this status and message, so that none is left waiting. */
  void (*fail)(void* self, weft_status status, const char* message);
  int32_t local_ranks; /* on this machine, which share its memory */
  /* A meeting that nobody waits at: news of an arrival reaches the other ranks soon. */
  weft_status (*arrive)(void* self, weft_error* error);
  /* The ranks that are known to have arrived more often than this one. It may ask at any time. */
  weft_status (*ranks_ahead)(void* self, int32_t* count, weft_error* error);
} weft_communicator;

enum { WEFT_LOG_NOTE = 0, WEFT_LOG_WARNING = 1 };

typedef struct weft_instance {
  const struct weft_operation* operation;
  void* self;
} weft_instance;

/* Valid until the instance that was created with it is destroyed. */
typedef struct weft_host {
  size_t size;
  void* self;
  int32_t threads;    /* at least 1 */
  int32_t device;     /* an index into the backend's devices */
  int32_t block_size; /* threads in a block on a GPU; 0 for the backend's choice */
  void* stream;       /* to queue device work on; NULL for the backend's own */
  const weft_communicator* communicator; /* never NULL */
  void (*log)(void* self, int32_t level, const char* message);
  int64_t (*available_memory)(void* self); /* bytes of host memory that this rank can have now */
  /* Creates another operation, and lends it `stream`. A `backend` of NULL is the caller's if that
   * offers it, and else the best that does. `options` is a table. The caller destroys the instance
   * before it is destroyed itself. */
  weft_status (*create)(void* self, const char* operation, const weft_value* options,
                        const char* backend, void* stream, weft_instance* instance,
                        weft_error* error);
} weft_host;

/* ---- Operations ---- */

enum { WEFT_SOLVER = 1, WEFT_TRANSFORM = 2, WEFT_SIMULATOR = 3 };

enum {
  WEFT_METRIC_ADDS_UP = 1, /* it is of one frame, and a run has the sum */
  WEFT_METRIC_LIVE = 2     /* it is worth showing while the run goes on */
};

typedef struct weft_metric {
  const char* name;
  double value;
  uint32_t flags; /* a sum of WEFT_METRIC_*; a reader ignores bits that it does not know */
} weft_metric;

/* The host zeroes it and sets `size`; step() fills in the rest. */
typedef struct weft_progress {
  size_t size;
  int32_t done;
  int32_t converged;          /* of a solver */
  double time;                /* of a simulator, in simulated seconds */
  double fraction;            /* of the work, 0 to 1 */
  const weft_metric* metrics; /* valid until the next call on the instance */
  int64_t metric_count;
  int32_t has_frame; /* the step has reached a frame, which the metrics and publish() describe */
  int64_t frame;
} weft_progress;

/* The calls come as: create, then any number of runs, then destroy. A run is start, then step until
 * done; publish may follow any step. `ports` arguments hold one item for each declared port. The
 * ports of an environment live longer than others: see <weft/sdk/environment.hpp>. */
typedef struct weft_operation {
  size_t size;
  const char* name;
  const char* summary;
  int32_t kind;
  const weft_option* const* options;
  const weft_port* const* ports;
  const void* data; /* the plugin's own */

  /* `options` is a table with one checked item for each declared option, in their order. */
  weft_status (*create)(const struct weft_operation* operation, const weft_host* host,
                        const weft_value* options, void** self, weft_error* error);
  /* Reads the input ports, whose tensors stay valid and unchanged until the run ends. */
  weft_status (*start)(void* self, const weft_data* ports, weft_error* error);
  /* Does a bounded amount of work: well under a second where it can. */
  weft_status (*step)(void* self, weft_progress* progress, weft_error* error);
  /* Sets the output ports to the instance's own memory, valid until the next call on it. */
  weft_status (*publish)(void* self, weft_data* ports, weft_error* error);
  void (*destroy)(void* self);
} weft_operation;

/* ---- Plugins: one library, one backend ---- */

typedef struct weft_plugin {
  size_t size;
  int32_t abi_major; /* this field and `size` stay where they are in every version */
  const char* name;
  const char* summary;
  const char* const* aliases;
  const char* stands_in_for; /* a backend whose name it takes where that cannot run, or NULL */
  int32_t rank;              /* `auto` takes the usable backend of the highest rank */
  const weft_operation* const* operations;
  const void* data; /* the plugin's own */

  /* Calls `found` with a line on each device, or fails with the reason that the backend cannot run.
   * NULL: it always can. */
  weft_status (*probe)(const struct weft_plugin* plugin,
                       void (*found)(void* list, const char* device), void* list,
                       weft_error* error);
  /* The threads that it runs on when asked for `requested`, where 0 leaves it the choice, and given
   * the communicator's `cores`. NULL: 1. */
  int32_t (*threads)(const struct weft_plugin* plugin, int32_t requested, int32_t cores);
  /* Not NULL in a backend that joins processes and leaves the operations to another, as in
   * NAME+OTHER. It may be called again, and the communicator lasts until the process exits. */
  weft_status (*connect)(const struct weft_plugin* plugin, const weft_communicator** communicator,
                         weft_error* error);
} weft_plugin;

/* The one symbol that a plugin exports. Returns NULL, with the reason, if it cannot describe
 * itself. It may be called more than once. */
WEFT_EXPORT const weft_plugin* weft_plugin_entry(weft_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
