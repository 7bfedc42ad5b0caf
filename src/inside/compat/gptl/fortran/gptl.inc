! eaves's stand-in for GPTL 8, for fixed and free form. See gptl.h.
      integer, parameter :: GPTLsync_mpi = 0
      integer, parameter :: GPTLwall = 1
      integer, parameter :: GPTLcpu = 2
      integer, parameter :: GPTLabort_on_error = 3
      integer, parameter :: GPTLoverhead = 4
      integer, parameter :: GPTLdepthlimit = 5
      integer, parameter :: GPTLverbose = 6
      integer, parameter :: GPTLnarrowprint = 7
      integer, parameter :: GPTLpercent = 9
      integer, parameter :: GPTLpersec = 10
      integer, parameter :: GPTLmultiplex = 11
      integer, parameter :: GPTLdopr_preamble = 12
      integer, parameter :: GPTLdopr_threadsort = 13
      integer, parameter :: GPTLdopr_multparent = 14
      integer, parameter :: GPTLdopr_collision = 15
      integer, parameter :: GPTLprint_method = 16
      integer, parameter :: GPTL_IPC = 17
      integer, parameter :: GPTL_LSTPI = 21
      integer, parameter :: GPTL_DCMRT = 22
      integer, parameter :: GPTL_LSTPDCM = 23
      integer, parameter :: GPTL_L2MRT = 24
      integer, parameter :: GPTL_LSTPL2M = 25
      integer, parameter :: GPTL_L3MRT = 26
      integer, parameter :: GPTLdopr_memusage = 27
      integer, parameter :: GPTLtablesize = 50
      integer, parameter :: GPTLmaxthreads = 51
      integer, parameter :: GPTLonlyprint_rank0 = 52
      integer, parameter :: GPTLmem_growth = 53
      integer, parameter :: GPTLgettimeofday = 1
      integer, parameter :: GPTLnanotime = 2
      integer, parameter :: GPTLread_real_time = 3
      integer, parameter :: GPTLmpiwtime = 4
      integer, parameter :: GPTLclockgettime = 5
      integer, parameter :: GPTLplacebo = 7
      integer, parameter :: GPTLfirst_parent = 1
      integer, parameter :: GPTLlast_parent = 2
      integer, parameter :: GPTLmost_frequent = 3
      integer, parameter :: GPTLfull_tree = 4

      integer, external :: gptlsetoption
      integer, external :: gptlsetutr
      integer, external :: gptlinitialize
      integer, external :: gptlfinalize
      integer, external :: gptlenable
      integer, external :: gptldisable
      integer, external :: gptlreset
      integer, external :: gptlreset_timer
      integer, external :: gptlstart
      integer, external :: gptlstop
      integer, external :: gptlinit_handle
      integer, external :: gptlstart_handle
      integer, external :: gptlstop_handle
      integer, external :: gptlstartstop_val
      integer, external :: gptlstamp
      integer, external :: gptlquery
      integer, external :: gptlget_wallclock
      integer, external :: gptlget_wallclock_latest
      integer, external :: gptlget_count
      integer, external :: gptlget_threadwork
      integer, external :: gptlget_nregions
      integer, external :: gptlget_regionname
      integer, external :: gptlnum_errors
      integer, external :: gptlnum_warn
      integer, external :: gptlpr
      integer, external :: gptlpr_file
      integer, external :: gptlpr_summary
      integer, external :: gptlpr_summary_file
      integer, external :: gptlbarrier
      integer, external :: gptlget_memusage
      integer, external :: gptlget_procsiz
      integer, external :: gptlprint_memusage
      integer, external :: gptlprint_rusage
      integer, external :: gptl_papilibraryinit
      integer, external :: gptlevent_name_to_code
      integer, external :: gptlevent_code_to_name
      integer, external :: gptlget_eventvalue
      integer, external :: gptlstart_threadohd_outer
      integer, external :: gptlstart_threadohd_inner
      integer, external :: gptlstop_threadohd_inner
      integer, external :: gptlstop_threadohd_outer
      external :: gptlprocess_namelist
