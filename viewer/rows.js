// The rows of the page's tables, with the keys that the viewer reads by name. Other columns are
// drawn from their descriptions alone. tests/test_html_rows.py holds these types to real pages.
export {};

/**
 * Any row, as generic code sees it. The named keys mean the same in every table.
 * @typedef {{[key: string]: string | number | undefined, name?: string, depth?: number,
 *            file?: string, line?: number}} Cells
 * @typedef {{key: string, heading: string | null, type: string, source: string | null}} Column
 */
/**
 * `count` includes the rows that the page had no room for.
 * @template {Cells} Row
 * @typedef {{count: number, legend: string, whenEmpty: string, columns: Column[], rows: Row[]}} Table
 */

/**
 * @typedef {{name: string}} Named
 * @typedef {{text: string}} Sentence
 * @typedef {{function?: string, file?: string, line?: number}} Place
 * @typedef {{"efficiency.parallel"?: number, "efficiency.mpi_communication"?: number,
 *            "efficiency.mpi_load_balance"?: number, "efficiency.omp_load_balance"?: number,
 *            "efficiency.omp_scheduling"?: number,
 *            "efficiency.omp_serialization"?: number}} Efficiencies
 */

/**
 * @typedef {{command: string, verdict: string, started: string, eaves_version: string,
 *            complete: number, exit_code?: number, elapsed_s: number, cpu_s?: number,
 *            startup_s?: number, ranks?: number, threads?: number, nodes?: number, cores?: number,
 *            busy_cores?: number, samples?: number, flops?: number, vector_share?: number,
 *            counts_complete?: number, peak_memory_bytes?: number}} Run
 * @typedef {Place & {kind: string, title: string, evidence: string, action: string,
 *            gain_s?: number}} Finding
 * @typedef {Named & {passed: number, found: string, wanted: string, value?: number,
 *            remedy?: string}} Check
 * @typedef {Named & Efficiencies & {calls: number, elapsed_s?: number, lost_s?: number,
 *            threads?: number, flops?: number, ipc?: number, "time.total_s"?: number,
 *            "efficiency.device_offload"?: number, "efficiency.gpu_parallel"?: number}} Region
 * @typedef {Named & {self_s?: number, self_share?: number, file?: string, calls?: number,
 *            bytes?: number, vector_share?: number, counts_complete?: number,
 *            "utilisation.idle_s"?: number, "utilisation.poor_s"?: number,
 *            "utilisation.ok_s"?: number, "utilisation.ideal_s"?: number,
 *            "utilisation.over_s"?: number}} Hotspot
 * @typedef {Named & Place & {depth: number, end_line?: number, total_s?: number,
 *            total_share?: number, mean_trips?: number, flops?: number, vector_share?: number}} Loop
 * @typedef {Named & {kind: string, depth: number, file?: string}} Call
 * @typedef {Call & {self_s: number, total_s: number, total_share?: number}} Callee
 * @typedef {Call & {share?: number}} Caller
 * @typedef {{file: string, line: number, text: string, function?: string,
 *            self_s?: number}} SourceLine
 * @typedef {Place & {loop: string, part: number, address: string, text: string,
 *            share?: number}} Instruction
 * @typedef {{path: number, step: number, self_s: number}} Moment
 * @typedef {Named & {module: string, kind: string, file?: string, line?: number, at_file?: string,
 *            at_line?: number, caller?: number}} MomentPath
 * @typedef {Named & {rank?: number, node: string, elapsed_s: number, fate: string,
 *            where?: string}} Process
 * @typedef {{process: string}} Thread
 * @typedef {Named & Place} Site
 * @typedef {Site & {min_s?: number, mean_s?: number, max_s?: number}} MpiSite
 * @typedef {Named & {region: string, group: string}} GroupFigure
 * @typedef {Named & {metric: string, unit?: string}} Timer
 * @typedef {Named & Place & {kind: "loop" | "function" | "region" | "kernel", label?: string,
 *            operations: string, time_s: number, threads?: number, gflops?: number,
 *            gintops?: number, gbytes_per_s?: number, rate_error?: number, intensity?: number,
 *            roof?: string, bound?: string, headroom?: number, peak_headroom?: number,
 *            hottest_line?: number, counts_complete?: number}} Rate
 * @typedef {Named & Place & {loop: string, end_line?: number, label: string, evidence: string,
 *            action?: string, gain?: string, speedup?: number, speedup_low?: number,
 *            speedup_high?: number, remark?: string, remark_text?: string}} Advice
 * @typedef {{device: number, bucket: number, start_s: number, length_s: number,
 *            computing_s: number, copying_s: number, collective_s: number}} GpuStep
 * @typedef {{metric?: string}} GpuCounter
 * @typedef {Place & {call?: string, mean_bytes?: number}} FileUse
 * @typedef {Site & {kind: string, time_s: number, cause?: string, error_s?: number, cause_file?: string,
 *            cause_line?: number}} Wait
 * @typedef {{from: number, to?: number, block: number, messages: number, bytes: number}} Pair
 * @typedef {{from: string}} NodePair
 * @typedef {{standing: string}} Whereabouts
 * @typedef {{time_s: number, largest_bytes: number, total_bytes: number}} Resident
 */

/**
 * @typedef {{run: Table<Run>, findings: Table<Finding>, warnings: Table<Sentence>,
 *            quality: Table<Check>, regions: Table<Region>, functions: Table<Hotspot>,
 *            modules: Table<Named>, lines: Table<Place>, loops: Table<Loop>,
 *            top_down: Table<Callee>, top_down_loops?: Table<Callee>, bottom_up: Table<Caller>,
 *            bottom_up_loops?: Table<Caller>, top_down_wall?: Table<Callee>,
 *            bottom_up_wall?: Table<Caller>, causes: Table<Thread>, io: Table<FileUse>,
 *            files: Table<Named>, locks: Table<Place>, memory: Table<Named>,
 *            resident: Table<Resident>, nodes: Table<Named>, false_sharing: Table<Place>,
 *            source: Table<SourceLine>, assembly: Table<Instruction>, moments: Table<Moment>,
 *            moment_paths: Table<MomentPath>, ranks: Table<Process>,
 *            endings: Table<Process>, threads: Table<Thread>, mpi: Table<MpiSite>,
 *            openmp: Table<Site>, counters: Table<GroupFigure>, events: Table<Named>,
 *            timers: Table<Timer>, user_events: Table<Named>, roofline: Table<Rate>,
 *            advice: Table<Advice>, dependences: Table<Named>, accesses: Table<Named>,
 *            offload: Table<Named>, offload_plan: Table<Named>, build: Table<Sentence>,
 *            cache: Table<Named>,
 *            gpus: Table<Named>, gpu_timeline: Table<GpuStep>, kernel_totals: Table<Named>,
 *            copies: Table<Named>, launches: Table<Named>, gpu_calls: Table<Named>,
 *            gpu_counters: Table<GpuCounter>, sizes: Table<Site>, matrix: Table<Pair>,
 *            node_messages: Table<NodePair>, waits: Table<Wait>, delays: Table<Place>,
 *            critical_path: Table<Named>, whereabouts: Table<Whereabouts>}} ProfileTables
 */

/**
 * @typedef {Site & {id: number, rank: number, start_s: number, length_s: number, kind: string,
 *            wait_s: number, late_rank?: number, work_s: number, work?: string,
 *            work_cause?: string, follows: number}} KeptCall
 * @typedef {{sender: number, receiver: number, bytes: number}} KeptMessage
 * @typedef {{calls: Table<KeptCall>, messages: Table<KeptMessage>}} CallTables
 */

/**
 * @typedef {{file: string, command?: string}} ComparedRun
 * @typedef {Named & {verdict?: string}} Change
 * @typedef {Change & {parallel_before?: number, parallel_after?: number}} RegionChange
 * @typedef {Change & {function?: string}} LoopChange
 * @typedef {Change & {key: string}} EfficiencyChange
 * @typedef {Efficiencies & {experiment: string, region: string, file: string, size: string,
 *            threads: number, ended_well: number, elapsed_s?: number}} Point
 * @typedef {Point & {mode: "strong" | "weak", speedup?: number, ideal_speedup?: number,
 *            amdahl_speedup?: number, fitted_serial_fraction?: number, global_efficiency?: number,
 *            computation_scalability?: number}} ScalingPoint
 * @typedef {Point & {label: string, flops?: number, instructions?: number}} HistoryPoint
 * @typedef {Named & {experiment: string}} Laggard
 */

/**
 * @typedef {{verdicts: Table<Sentence>, warnings: Table<Sentence>, runs: Table<ComparedRun>,
 *            regions: Table<RegionChange>, functions: Table<Change>, loops: Table<LoopChange>,
 *            efficiencies: Table<EfficiencyChange>, times: Table<Change>,
 *            scaling: Table<ScalingPoint>,
 *            stop_scaling: Table<Laggard>, history: Table<HistoryPoint>}} ComparisonTables
 */

/**
 * @typedef {{lost_core_hours?: number, lost_share?: number}} Hours
 * @typedef {Named & Hours & {jobs: number, cause_jobs: number}} RankedGroup
 * @typedef {Hours & {program: string, user: string, account: string, cause: string, file: string,
 *            job_id?: string, started: string}} RankedRun
 * @typedef {{programs: Table<RankedGroup>, users: Table<RankedGroup>, accounts: Table<RankedGroup>,
 *            causes: Table<RankedGroup>, runs: Table<RankedRun>, total: Table<RankedGroup>,
 *            verdicts: Table<Sentence>, warnings: Table<Sentence>,
 *            left_out: Table<Sentence>}} RankingTables
 */
