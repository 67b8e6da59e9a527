/* The binary interface between a host and a plugin. A C++ author uses <weft/sdk/plugin.hpp> and
 * does not need this header.
 *
 * Compatibility
 *   - A host loads a plugin only if both have the same WEFT_ABI_MAJOR.
 *   - No struct changes under one WEFT_ABI_MAJOR. Enumerations only gain values.
 *   - A new ability is an extension: a table that is asked for by its name, and that the other side
 *     may lack. A table that changes gets a new name. The last section lists the extensions,
 *     and the folder extensions/ has more.
 *   - Whoever fills in a struct that starts with `size` stores its sizeof there. A host refuses a
 *     table that is too short.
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

#define WEFT_ABI_MAJOR 2
#define WEFT_EXPORT __attribute__((visibility("default")))

/* ---- Errors ---- */

typedef int32_t weft_status;
enum {
  WEFT_OK = 0,
  WEFT_FAILED = 1,   /* the run went wrong */
  WEFT_BAD_INPUT = 2 /* the options or the data are wrong */
};

typedef struct weft_error {
  char message[1024];
} weft_error;

/* ---- Tensors: strided views, with DLPack's codes for types and devices ---- */

enum { WEFT_MAX_DIMS = 6 };
/* A complex element is two floats, the real part first. Its `bits` count both. */
enum { WEFT_INT = 0, WEFT_UINT = 1, WEFT_FLOAT = 2, WEFT_COMPLEX = 5 };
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
  /* Named arrays of float32: triangles x 3 corners x 3 coordinates. A mesh that lies far from zero
   * is also in the tensor, as float64. The attribute of its name gives its first row and its count.
   */
  WEFT_PORT_MESHES = 11,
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
  /* Where the port's tensors may lie: a sum of 1 << WEFT_DEVICE_*. The host checks inputs at
   * start() and outputs at publish(). With 0, an image must be in host memory, and an array is not
   * checked. */
  uint32_t devices;
} weft_port;

typedef struct weft_named_tensor {
  const char* name;
  weft_tensor tensor;
} weft_named_tensor;

enum {
  WEFT_UNWANTED = 0,
  WEFT_WANTED = 1,
  /* The operation may leave the output in its device's memory, if the port allows that device. The
   * work that fills it may still be queued on the operation's stream. */
  WEFT_WANTED_ON_DEVICE = 2
};

/* What a port holds. */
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
   *   linear        boolean  The colours are linear light.
   *   sample-rate   integer  Of a sound, in hertz.
   *   fps           real     Of a video, or of images in a series.
   *   frame         integer  The run is for this frame of a clip, counted from 0. An operation may
   *                          then start from its run for the frame before. */
  weft_value attributes;
  /* Whether the host will read this output: WEFT_WANTED and so on. The host sets it for start() and
   * for publish(). An operation may leave an output unset if it is not wanted, or if this run does
   * not make it. */
  int32_t wanted;
} weft_data;

/* ---- What the host lends to an operation ---- */

/* The ranks of one job. Ranks make matching calls in the same order, on host memory. A plugin may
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
  /* Adds one to this rank's count of arrivals, and tells the other ranks without waiting. */
  weft_status (*arrive)(void* self, weft_error* error);
  /* The number of ranks that are known to have called arrive() more often than this rank. A rank
   * may call it at any time, without the others. */
  weft_status (*ranks_ahead)(void* self, int32_t* count, weft_error* error);
  /* The communicator's extension of that name, or NULL. The function itself may be NULL. */
  const void* (*extension)(void* self, const char* name);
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
  /* The extension of that name, from the host or from the backend's resources; or NULL. */
  const void* (*extension)(void* self, const char* name);
} weft_host;

/* ---- Operations ---- */

enum { WEFT_SOLVER = 1, WEFT_TRANSFORM = 2, WEFT_SIMULATOR = 3 };

enum {
  WEFT_METRIC_ADDS_UP = 1, /* the value covers one frame; a report gives the sum over frames */
  WEFT_METRIC_LIVE = 2     /* a host shows the value during the run */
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
  /* The operation's extension of that name, or NULL. The function itself may be NULL. */
  const void* (*extension)(const struct weft_operation* operation, const char* name);
} weft_operation;

/* ---- Plugins ----
 *
 * A plugin is one shared library. With a `family`, it holds operations that run on every backend of
 * that family, and the fields from `aliases` to `rank` and from `probe` to `connect` are unused.
 * Without one, it is a backend. A backend may lend resources to a family (WEFT_EXTENSION_LENDER),
 * may join processes (`connect`), and may have operations of its own, which run only on it. */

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
  /* The family of backends that the operations were built for. NULL if the plugin is a backend. */
  const char* family;
  /* The plugin's extension of that name, or NULL. The function itself may be NULL. */
  const void* (*extension)(const struct weft_plugin* plugin, const char* name);
} weft_plugin;

/* The one symbol that a plugin exports. Returns NULL, with the reason, if it cannot describe
 * itself. It may be called more than once. */
WEFT_EXPORT const weft_plugin* weft_plugin_entry(weft_error* error);

/* ---- Extensions ----
 *
 * An extension's table is valid for as long as the plugin, operation or host that gave it. */

/* From a backend's plugin. The host opens resources for each operation of `family` that it creates,
 * and closes them after it has destroyed the operation. An operation shares its resources with the
 * operations that it creates on the same backend and stream. */
#define WEFT_EXTENSION_LENDER "weft.lender/1"
typedef struct weft_lender {
  const char* family;
  /* `host` has the threads, device and stream that the user chose. It outlives the resources. */
  weft_status (*open)(const weft_plugin* plugin, const weft_host* host, void** resources,
                      weft_error* error);
  /* The extension of that name among the resources, or NULL. */
  const void* (*extension)(void* resources, const char* name);
  void (*close)(void* resources);
} weft_lender;

/* From the resources of a backend of the family "cpu": a team of threads. */
#define WEFT_EXTENSION_TEAM "weft.team/1"
enum { WEFT_SIMD_BASELINE = 0, WEFT_SIMD_AVX2 = 1, WEFT_SIMD_AVX512 = 2 };
typedef struct weft_team {
  void* self;
  int32_t threads;
  int32_t simd; /* the widest instructions that kernels may use: WEFT_SIMD_* */
  /* Calls task(data, i) for each i from 0 to count - 1 on any threads, and returns when all calls
   * have ended. Tasks do not wait for each other, and do not call run(). */
  weft_status (*run)(void* self, int64_t count, void (*task)(void* data, int64_t i), void* data,
                     weft_error* error);
} weft_team;

/* From the resources of a backend of a GPU family: a device, and the stream to queue work on. */
#define WEFT_EXTENSION_STREAM "weft.stream/1"
typedef struct weft_stream {
  weft_device device; /* with the number that the vendor's runtime gives it */
  void* stream;
} weft_stream;

/* From the host: memory for outputs, which the caller can keep without a copy. The operation must
 * not write to a block once it has published it. It releases the block and allocates another, and
 * gets the same memory back unless the caller has kept it. */
#define WEFT_EXTENSION_ALLOCATOR "weft.allocator/1"
typedef struct weft_allocator {
  void* self;
  /* Gives uninitialised host memory that is aligned to at least 256 bytes. */
  weft_status (*allocate)(void* self, int64_t bytes, void** block, weft_error* error);
  void (*release)(void* self, void* block);
} weft_allocator;

/* From the host: the descriptions of other operations. */
#define WEFT_EXTENSION_DESCRIPTIONS "weft.descriptions/1"
typedef struct weft_descriptions {
  void* self;
  /* Gives the table of the operation that weft_host::create would create for the same names. The
   * caller reads its description, and calls none of its functions. */
  weft_status (*describe)(void* self, const char* operation, const char* backend,
                          const weft_operation** description, weft_error* error);
} weft_descriptions;

/* From an operation: a library that it loads when it first needs it. `weft doctor` tries it. */
#define WEFT_EXTENSION_DEPENDENCY "weft.dependency/1"
typedef struct weft_dependency {
  const char* name; /* for a person to read */
  weft_status (*load)(const weft_operation* operation, weft_error* error);
} weft_dependency;

/* From an operation that has a checkpoint: the options that a resumed run may change. A host that
 * stores checkpoints refuses one that was made with another value of any other option. */
#define WEFT_EXTENSION_RESUME "weft.resume/1"

typedef struct weft_resume {
  /* Those that have no bearing on the work so far, such as the number of frames. A field of a table
   * is named TABLE.FIELD. */
  const char* const* free_options;
  /* Those that hold only for the work that follows. A sweep starts again if one of these changes.
   */
  const char* const* midway_options;
} weft_resume;

/* From the host: takes the value that an operation has chosen for an option that was not given, for
 * the run's records. */
#define WEFT_EXTENSION_CHOICES "weft.choices/1"

typedef struct weft_choices {
  void* self;
  void (*report)(void* self, const char* option, const weft_value* value);
} weft_choices;

/* From an operation: words that a shell may offer for an option that takes any text. */
#define WEFT_EXTENSION_SUGGESTIONS "weft.suggestions/1"

typedef struct weft_suggestions {
  /* A table with a list of words for each such option. The word @PORT stands for the name of every
   * operation that has that port. */
  weft_value words;
} weft_suggestions;

/* From an operation: the extensions of each of its instances. */
#define WEFT_EXTENSION_INSTANCES "weft.instances/1"
typedef struct weft_instances {
  /* The table of that name, or NULL. It is valid until the instance is destroyed. */
  const void* (*extension)(void* self, const char* name);
} weft_instances;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
