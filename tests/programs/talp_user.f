! TALP's Fortran include files. Valid as fixed and as free form.
      program talp_user
        use iso_c_binding
        implicit none
        include 'dlbf.h'
        include 'dlbf_talp.h'
        type(c_ptr) :: handle, last
        type(dlb_monitor_t), pointer :: monitor
        type(dlb_pop_metrics_t) :: metrics
        type(dlb_node_metrics_t) :: node
        character(8), pointer :: name
        integer :: err
        last = transfer(DLB_LAST_OPEN_REGION_INT, c_null_ptr)
        err = DLB_Init(0, c_null_ptr, c_char_"--talp"//c_null_char)
        handle = DLB_MonitoringRegionRegister("Region 1"//c_null_char)
        err = err + DLB_MonitoringRegionStart(handle)
        err = err + DLB_MonitoringRegionUpdate()
        err = err + DLB_MonitoringRegionStop(last)
        err = err + DLB_MonitoringRegionReport(DLB_GLOBAL_REGION)
        err = err + DLB_TALP_CollectPOPMetrics(handle, metrics)
        err = err + DLB_TALP_CollectPOPNodeMetrics(handle, node)
        call c_f_pointer(handle, monitor)
        call c_f_pointer(monitor%name_, name)
        print *, name, monitor%num_measurements, err == DLB_SUCCESS
        print *, c_sizeof(monitor), c_sizeof(metrics), c_sizeof(node)
        print *, nint(metrics%omp_load_balance), node%processes_per_node
        err = DLB_Finalize()
      end program
