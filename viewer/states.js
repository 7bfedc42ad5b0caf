// The states of a thread. Every chart, table and legend of them is made from this list.

/**
 * `parts` are the columns of the regions table that hold its time.
 * @typedef {{key: string, label: string, colour: string, about: string, parts: string[]}} State
 */

/**
 * In the order of a lane's `states`, and of each step of `threadsInState`.
 * @type {State[]}
 */
export const THREAD_STATES = [
  {
    key: "useful",
    label: "Useful",
    colour: "#009e73",
    about: "The program's own time, with its I/O, sleep and locks.",
    parts: ["time.useful_s"],
  },
  {
    key: "off_cpu",
    label: "Useful, off the CPU",
    colour: "#d9cb2f",
    about: "Blocked on I/O, sleep or a lock, or waiting for a core.",
    parts: [],
  },
  {
    key: "mpi",
    label: "MPI",
    colour: "#56b4e9",
    about: "Passing messages, or waiting for other ranks.",
    parts: ["time.mpi_s"],
  },
  {
    key: "omp_wait",
    label: "OpenMP wait",
    colour: "#d55e00",
    about: "Waiting for the slower threads of a parallel region.",
    parts: ["time.omp_imbalance_s"],
  },
  {
    key: "omp_scheduling",
    label: "OpenMP scheduling",
    colour: "#cc79a7",
    about: "Starting parallel regions and handing out their work.",
    parts: ["time.omp_scheduling_s"],
  },
  {
    key: "idle",
    label: "Idle",
    colour: "#8c939d",
    about: "OpenMP threads with no parallel region to work in.",
    parts: ["time.omp_serial_s", "time.idle_during_mpi_s"],
  },
  {
    key: "gpu",
    label: "GPU runtime",
    colour: "#7a5fd0",
    about: "Launching work on a GPU, copying, or waiting for it.",
    parts: ["time.gpu_s"],
  },
];
