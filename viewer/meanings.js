// What each efficiency means, in words. docs/metrics.md has the formulas.
import { html } from "./dom.js";

/** @type {Record<string, [whatItIs: string, whenLow: string] | undefined>} */
const EFFICIENCY_WORDS = {
  parallel: [
    "The share of all threads' time that went to useful work.",
    "threads wait, or spend their time in MPI, OpenMP or calls to a GPU.",
  ],
  mpi_parallel: [
    "The share of the time that the ranks spent outside MPI.",
    "ranks wait for messages, or for each other.",
  ],
  mpi_communication: [
    "The share of the time that the busiest rank spent outside MPI.",
    "messages are slow or many, or the ranks take turns to wait.",
  ],
  mpi_serialization: [
    "The same, if the network were infinitely fast.",
    "the late rank changes from step to step, or the ranks take turns.",
  ],
  mpi_transfer: [
    "How long the run would take with such a network, as a share of what it took.",
    "the messages are too many or too large.",
  ],
  mpi_load_balance: [
    "The average rank's work, as a share of the busiest rank's.",
    "some ranks have more to do, and the others wait for them.",
  ],
  mpi_load_balance_in: [
    "How evenly the ranks of the busiest node share the work.",
    "one rank has far more to do than its neighbours.",
  ],
  mpi_load_balance_out: [
    "How evenly the nodes share the work.",
    "some nodes have more to do, or are slower.",
  ],
  omp_parallel: [
    "The share of the threads' time that was not lost to OpenMP.",
    "threads wait, or have nothing to do.",
  ],
  omp_load_balance: [
    "How evenly the threads share the work of parallel regions.",
    "some finish early, and wait for the others.",
  ],
  omp_scheduling: [
    "The share of the time not spent on starting regions and handing out work.",
    "the regions, chunks or tasks are too small to be worth it.",
  ],
  omp_serialization: [
    "The share of the time in which threads were not idle between parallel regions.",
    "one thread runs serial code or calls MPI while the rest do nothing.",
  ],
  thread_waiting: [
    "The share of the workers' time, MPI and OpenMP aside, in which they were neither idle nor waiting for a lock.",
    "threads queue for a lock, or the workers of a pool have nothing to do.",
  ],
  device_offload: [
    "The share of the CPUs' time, MPI aside, that was not spent in calls to a GPU.",
    "the CPUs mostly drive the GPU or wait for it, which is no loss if the GPU is busy.",
  ],
  gpu_parallel: [
    "The share of the time in which the average GPU ran kernels.",
    "the GPUs copy data or stand idle.",
  ],
  gpu_load_balance: [
    "The average GPU's time in kernels, as a share of the busiest one's.",
    "some GPUs get more work than others.",
  ],
  gpu_communication: [
    "The share of the busiest GPU's active time that went to kernels.",
    "kernels wait for data to be copied.",
  ],
  gpu_orchestration: [
    "The share of the time in which the busiest GPU had a kernel or a copy to do.",
    "the CPUs do not give it work fast enough.",
  ],
  global_efficiency: [
    "Parallel efficiency times computation scalability.",
    "the added cores are poorly used.",
  ],
  computation_scalability: [
    "The cost of the useful work in the smallest run, over its cost in this one.",
    "the same work takes more time on more cores.",
  ],
  instruction_scaling: [
    "The instructions that the work took in the smallest run, over those here.",
    "work is repeated on each rank or thread.",
  ],
  ipc_scaling: [
    "The instructions done in each cycle, against the smallest run.",
    "the cores compete for memory or caches.",
  ],
  frequency_scaling: [
    "The speed of the clock, against the smallest run.",
    "the cores slow down when more of them are busy.",
  ],
};

/**
 * Nothing for a column that is no efficiency.
 * @param {string} key
 */
export function meaningOf(key) {
  const words = EFFICIENCY_WORDS[key.replace("efficiency.", "")];
  return (
    words && html("div", { class: "words" }, words[0], " ", html("span", {}, `If low, ${words[1]}`))
  );
}
