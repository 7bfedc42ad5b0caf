! TALP's interface of DLB 3.7, served by eaves.
! The caller must `use iso_c_binding`. Valid as fixed and as free form.

      integer, parameter :: DLB_MONITOR_NAME_MAX = 128
      type(c_ptr), parameter :: DLB_GLOBAL_REGION = c_null_ptr
      type(c_ptr), parameter :: DLB_MPI_REGION = c_null_ptr
      type(c_ptr), parameter :: DLB_IMPLICIT_REGION = c_null_ptr
      integer(c_intptr_t), parameter :: DLB_GLOBAL_REGION_INT = 0
      integer(c_intptr_t), parameter :: DLB_LAST_OPEN_REGION_INT = 1

      type, bind(c) :: dlb_monitor_t
        type(c_ptr) :: name_
        integer(c_int) :: num_cpus
        real(c_float) :: avg_cpus
        integer(c_int64_t) :: cycles
        integer(c_int64_t) :: instructions
        integer(c_int) :: num_measurements
        integer(c_int) :: num_resets
        integer(c_int64_t) :: num_mpi_calls
        integer(c_int64_t) :: num_omp_parallels
        integer(c_int64_t) :: num_omp_tasks
        integer(c_int64_t) :: num_gpu_runtime_calls
        integer(c_int64_t) :: start_time
        integer(c_int64_t) :: stop_time
        integer(c_int64_t) :: elapsed_time
        integer(c_int64_t) :: useful_time
        integer(c_int64_t) :: mpi_time
        integer(c_int64_t) :: omp_load_imbalance_time
        integer(c_int64_t) :: omp_scheduling_time
        integer(c_int64_t) :: omp_serialization_time
        integer(c_int64_t) :: gpu_runtime_time
        integer(c_int64_t) :: gpu_useful_time
        integer(c_int64_t) :: gpu_communication_time
        integer(c_int64_t) :: gpu_inactive_time
        type(c_ptr) :: data_
      end type

      type, bind(c) :: dlb_pop_metrics_t
        character(kind=c_char) :: name(DLB_MONITOR_NAME_MAX)
        integer(c_int) :: num_cpus
        integer(c_int) :: num_mpi_ranks
        integer(c_int) :: num_nodes
        real(c_float) :: avg_cpus
        integer(c_int) :: num_gpus
        real(c_double) :: cycles
        real(c_double) :: instructions
        integer(c_int64_t) :: num_measurements
        integer(c_int64_t) :: num_mpi_calls
        integer(c_int64_t) :: num_omp_parallels
        integer(c_int64_t) :: num_omp_tasks
        integer(c_int64_t) :: num_gpu_runtime_calls
        integer(c_int64_t) :: elapsed_time
        integer(c_int64_t) :: useful_time
        integer(c_int64_t) :: mpi_time
        integer(c_int64_t) :: omp_load_imbalance_time
        integer(c_int64_t) :: omp_scheduling_time
        integer(c_int64_t) :: omp_serialization_time
        integer(c_int64_t) :: gpu_runtime_time
        real(c_double) :: min_mpi_normd_proc
        real(c_double) :: min_mpi_normd_node
        integer(c_int64_t) :: gpu_useful_time
        integer(c_int64_t) :: gpu_communication_time
        integer(c_int64_t) :: gpu_inactive_time
        integer(c_int64_t) :: max_gpu_useful_time
        integer(c_int64_t) :: max_gpu_active_time
        real(c_float) :: parallel_efficiency
        real(c_float) :: mpi_parallel_efficiency
        real(c_float) :: mpi_communication_efficiency
        real(c_float) :: mpi_load_balance
        real(c_float) :: mpi_load_balance_in
        real(c_float) :: mpi_load_balance_out
        real(c_float) :: omp_parallel_efficiency
        real(c_float) :: omp_load_balance
        real(c_float) :: omp_scheduling_efficiency
        real(c_float) :: omp_serialization_efficiency
        real(c_float) :: device_offload_efficiency
        real(c_float) :: gpu_parallel_efficiency
        real(c_float) :: gpu_load_balance
        real(c_float) :: gpu_communication_efficiency
        real(c_float) :: gpu_orchestration_efficiency
      end type

      type, bind(c) :: dlb_node_metrics_t
        character(kind=c_char) :: name(DLB_MONITOR_NAME_MAX)
        integer(c_int) :: node_id
        integer(c_int) :: processes_per_node
        integer(c_int64_t) :: total_useful_time
        integer(c_int64_t) :: total_mpi_time
        integer(c_int64_t) :: max_useful_time
        integer(c_int64_t) :: max_mpi_time
        real(c_float) :: parallel_efficiency
        real(c_float) :: communication_efficiency
        real(c_float) :: load_balance
      end type

      interface
        function DLB_MonitoringRegionRegister(name) result(answer)      &
     &      bind(c, name='DLB_MonitoringRegionRegister')
          use iso_c_binding
          character(kind=c_char), intent(in) :: name(*)
          type(c_ptr) :: answer
        end function

        function DLB_MonitoringRegionGetGlobal() result(answer) bind(c, &
     &      name='DLB_MonitoringRegionGetGlobal')
          use iso_c_binding
          type(c_ptr) :: answer
        end function

        function DLB_MonitoringRegionGetImplicit() result(answer)       &
     &      bind(c, name='DLB_MonitoringRegionGetImplicit')
          use iso_c_binding
          type(c_ptr) :: answer
        end function

        function DLB_MonitoringRegionGetMPIRegion() result(answer)      &
     &      bind(c, name='DLB_MonitoringRegionGetMPIRegion')
          use iso_c_binding
          type(c_ptr) :: answer
        end function

        function DLB_MonitoringRegionStart(handle) result(answer)       &
     &      bind(c, name='DLB_MonitoringRegionStart')
          use iso_c_binding
          type(c_ptr), value :: handle
          integer(c_int) :: answer
        end function

        function DLB_MonitoringRegionStop(handle) result(answer) bind(c,&
     &      name='DLB_MonitoringRegionStop')
          use iso_c_binding
          type(c_ptr), value :: handle
          integer(c_int) :: answer
        end function

        function DLB_MonitoringRegionReset(handle) result(answer)       &
     &      bind(c, name='DLB_MonitoringRegionReset')
          use iso_c_binding
          type(c_ptr), value :: handle
          integer(c_int) :: answer
        end function

        function DLB_MonitoringRegionReport(handle) result(answer)      &
     &      bind(c, name='DLB_MonitoringRegionReport')
          use iso_c_binding
          type(c_ptr), value :: handle
          integer(c_int) :: answer
        end function

        function DLB_MonitoringRegionUpdate() result(answer) bind(c,    &
     &      name='DLB_MonitoringRegionsUpdate')
          use iso_c_binding
          integer(c_int) :: answer
        end function

        function DLB_TALP_CollectPOPMetrics(handle, metrics)            &
     &      result(answer) bind(c, name='DLB_TALP_CollectPOPMetrics')
          use iso_c_binding
          import :: dlb_pop_metrics_t
          type(c_ptr), value :: handle
          type(dlb_pop_metrics_t), intent(out) :: metrics
          integer(c_int) :: answer
        end function

        function DLB_TALP_CollectPOPNodeMetrics(handle, metrics)        &
     &      result(answer) bind(c,                                      &
     &      name='DLB_TALP_CollectPOPNodeMetrics')
          use iso_c_binding
          import :: dlb_node_metrics_t
          type(c_ptr), value :: handle
          type(dlb_node_metrics_t), intent(out) :: metrics
          integer(c_int) :: answer
        end function

        function DLB_TALP_CollectNodeMetrics(handle, metrics)           &
     &      result(answer) bind(c, name='DLB_TALP_CollectNodeMetrics')
          use iso_c_binding
          import :: dlb_node_metrics_t
          type(c_ptr), value :: handle
          type(dlb_node_metrics_t), intent(out) :: metrics
          integer(c_int) :: answer
        end function

        function DLB_TALP_Attach() result(answer) bind(c,               &
     &      name='DLB_TALP_Attach')
          use iso_c_binding
          integer(c_int) :: answer
        end function

        function DLB_TALP_Detach() result(answer) bind(c,               &
     &      name='DLB_TALP_Detach')
          use iso_c_binding
          integer(c_int) :: answer
        end function

        function DLB_TALP_GetNumCPUs(cpus) result(answer) bind(c,       &
     &      name='DLB_TALP_GetNumCPUs')
          use iso_c_binding
          integer(c_int), intent(out) :: cpus
          integer(c_int) :: answer
        end function

        function DLB_TALP_QueryPOPNodeMetrics(name, metrics)            &
     &      result(answer) bind(c, name='DLB_TALP_QueryPOPNodeMetrics')
          use iso_c_binding
          import :: dlb_node_metrics_t
          character(kind=c_char), intent(in) :: name(*)
          type(dlb_node_metrics_t), intent(out) :: metrics
          integer(c_int) :: answer
        end function
      end interface
