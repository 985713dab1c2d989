/* The table of models. A function that is missing here is refused only if active data reaches it,
 * so a row must be certain: nothing listed calls back into the program with its arguments, keeps
 * a pointer to numbers, or writes through a pointer that it loads. Data that leaves for a file, a
 * stream or text has no derivative when it comes back; see serialized.c. */
#include "analysis/models.h"

#include "parallel/mpi.h"
#include "request/marks.h"
#include "support/llvm.h"
#include "support/names.h"

#include <pthread.h>
#include <string.h>

#define INACTIVE(names, arguments, result) {names, arguments, result, MODEL_INACTIVE}

/* rustc mangles these symbols, and link-time optimisation gives them internal bodies. */
#define RUST(length, name) " __rust_" name " _R*___rustc" length "___rust_" name " "

static const struct model allocators[] = {
    {"malloc valloc _Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t", "n.", '.',
     MODEL_ALLOCATE},
    {"julia.gc_alloc_obj ijl_gc_alloc_typed jl_gc_alloc_typed adcc.gc.memory adcc.gc.inline_memory",
     ".n.", '.', MODEL_ALLOCATE},
    {"adcc.gc.data", "n.", '.', MODEL_ALLOCATE},
    {"calloc", "nn", 'z', MODEL_ALLOCATE},
    {"aligned_alloc memalign", "an", '.', MODEL_ALLOCATE},
    {"_Zn[wa]mSt11align_val_t _Zn[wa]mSt11align_val_tRKSt9nothrow_t" RUST("12", "alloc"), "na.",
     '.', MODEL_ALLOCATE},
    {RUST("19", "alloc_zeroed"), "na", 'z', MODEL_ALLOCATE},
    {"free free_sized free_aligned_sized _Zd[la]Pv _Zd[la]Pvm _Zd[la]PvRKSt9nothrow_t "
     "_Zd[la]PvSt11align_val_t _Zd[la]PvmSt11align_val_t "
     "_Zd[la]PvSt11align_val_tRKSt9nothrow_t" RUST("14", "dealloc"),
     ".", '.', MODEL_FREE},
};

/* The tape and the table of a derivative that is differentiated in turn. These are known despite
 * their bodies. The table's boxes count as memory of a library's own. */
static const struct model own_runtime[] = {
    {"adcc_tape_allocate", ".na", '.', MODEL_ALLOCATE},
    {"adcc_tape_open adcc_tape_close adcc_stop adcc_table_write adcc_table_copy adcc_table_box "
     "adcc_table_real adcc_table_mirror adcc_table_check* adcc_table_move_* "
     "adcc_files_forget adcc_files_use adcc_table_own adcc_table_disown adcc_table_prime",
     ".", '.', MODEL_INACTIVE},
    {"adcc_tape_used adcc_tape_mark_call adcc_tape_mark_deferred_call adcc_tape_release_call "
     "adcc_tape_defer",
     ".", '.', MODEL_INACTIVE},
    {"adcc_table_share", "o.", '.', MODEL_INACTIVE},
    {"adcc_table_read", "....w.", '.', MODEL_INACTIVE},
};

/* The mangled name of std::string, as a member function's prefix and as a const one's. */
#define STRING_TYPE "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
#define STRING(member) " _ZN" STRING_TYPE member " "
#define CONST_STRING(member) " _ZNK" STRING_TYPE member " "
#define FLANG(name) " _FortranA" name " "

/* clang-format off */
static const struct model inactive[] = {
    /* string.h */
    INACTIVE("strlen strnlen strcmp strncmp strcasecmp strncasecmp strcoll strverscmp strspn "
             "strcspn memcmp bcmp strerror strsignal strdup strndup wcslen wcscmp wcsncmp wmemcmp",
             ".", '.'),
    INACTIVE("strchr strrchr strchrnul strstr strcasestr strpbrk memchr memrchr rawmemchr memmem "
             "index rindex wcschr wmemchr", ".", '0'),
    INACTIVE("strcpy strncpy stpcpy stpncpy strcat strncat __strcpy_chk __strncpy_chk __stpcpy_chk "
             "__stpncpy_chk __strcat_chk __strncat_chk wcscpy wcsncpy wcscat", "w.", '0'),
    INACTIVE("memccpy", "w.", '0'),
    INACTIVE("gcvt", "..w", '2'),
    INACTIVE("strlcpy strlcat strxfrm", "w.", '.'),
    INACTIVE("strtok", "s.", '.'),
    INACTIVE("__xpg_strerror_r", ".w.", '.'),

    /* stdio.h and unistd.h */
    INACTIVE("printf vprintf dprintf vdprintf puts putchar putchar_unlocked perror getchar "
             "getchar_unlocked __printf_chk __vprintf_chk __dprintf_chk fopen fopen64 fdopen "
             "tmpfile tmpfile64 remove rename open open64 close write writev lseek lseek64 fsync "
             "unlink access isatty getpid gettid sysconf getpagesize warn warnx err errx syslog",
             ".", '.'),
    INACTIVE("fprintf vfprintf __fprintf_chk __vfprintf_chk fflush fflush_unlocked fclose "
             "feof ferror clearerr fileno fseek fseeko ftell "
             "ftello rewind flockfile funlockfile __overflow __uflow", "o.", '.'),
    INACTIVE("fgetc getc getc_unlocked fgetc_unlocked", "o", 'v'),
    INACTIVE("fputs fputc putc ungetc fputs_unlocked fputc_unlocked putc_unlocked", ".o", '.'),
    INACTIVE("fwrite fwrite_unlocked", "...o", '.'),
    INACTIVE("sprintf snprintf vsprintf vsnprintf __sprintf_chk __snprintf_chk __vsprintf_chk "
             "__vsnprintf_chk strfromd strfromf strftime", "w.", '.'),
    INACTIVE("fgets fgets_unlocked", "w.o", '0'),
    INACTIVE("__fgets_chk", "w..o", '0'),
    INACTIVE("fread fread_unlocked", "Wnno", '.'),
    INACTIVE("__fread_chk", "W.nno", '.'),
    INACTIVE("read __read_chk", ".Wn.", '.'),
    INACTIVE("getline getdelim __getdelim", "sw.", '.'),
    INACTIVE("asprintf vasprintf __asprintf_chk", "s.", '.'),
    INACTIVE("stat stat64 lstat lstat64 fstat fstat64", ".w", '.'),
    INACTIVE("statx", "....w", '.'),
    INACTIVE("regcomp regfree", "o.", '.'),
    INACTIVE("regexec", "o..w.", '.'),
    INACTIVE("scanf __isoc99_scanf __isoc23_scanf", ".W", '.'),
    INACTIVE("sscanf __isoc99_sscanf __isoc23_sscanf", "..W", '.'),
    INACTIVE("fscanf __isoc99_fscanf __isoc23_fscanf", "o.W", '.'),

    /* stdlib.h, ctype.h, errno.h, assert.h, fenv.h and the integer results of math.h */
    INACTIVE("adcc_unsupported atof abs labs llabs div ldiv lldiv ffs ffsl ffsll getenv "
             "secure_getenv setenv putenv unsetenv setlocale localeconv exit _exit _Exit quick_exit "
             "abort atexit malloc_usable_size __errno_location __assert_fail __stack_chk_fail "
             "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace "
             "isupper isxdigit tolower toupper __ctype_b_loc __ctype_tolower_loc "
             "__ctype_toupper_loc fegetround feclearexcept fetestexcept feraiseexcept nan nanf "
             "nanl isnan isnanf isnanl isinf isinff isinfl finite finitef finitel __isnan __isnanf "
             "__isnanl __isinf __isinff __isinfl __finite __finitef __finitel __signbit __signbitf "
             "__signbitl __fpclassify __fpclassifyf __fpclassifyl ilogb ilogbf ilogbl lround "
             "lroundf lroundl llround llroundf llroundl lrint lrintf lrintl llrint llrintf llrintl",
             ".", '.'),
    INACTIVE("atoi atol atoll", ".", 'v'),
    INACTIVE("strtod strtof strtold", ".e.", '.'),
    INACTIVE("strtol strtoll strtoul strtoull strtoimax strtoumax "
             "__isoc23_strtol __isoc23_strtoll __isoc23_strtoul __isoc23_strtoull", ".e.", 'v'),

    /* Random numbers and clocks */
    INACTIVE("rand srand random srandom drand48 lrand48 mrand48 srand48 arc4random "
             "arc4random_uniform clock difftime localtime gmtime ctime asctime sleep usleep "
             "sched_yield omp_get_wtime omp_get_wtick omp_get_thread_num omp_get_num_threads "
             "omp_get_max_threads omp_get_num_procs omp_in_parallel", ".", '.'),
    INACTIVE("rand_r erand48 nrand48 jrand48 time timespec_get times", "w.", '.'),
    INACTIVE("mktime timegm", "w", '.'),
    INACTIVE("localtime_r gmtime_r", ".w", '1'),
    INACTIVE("strptime", "..w", '.'),
    INACTIVE("gettimeofday", "w", '.'),
    INACTIVE("clock_gettime clock_getres nanosleep getrusage", ".w", '.'),
    INACTIVE("getrandom getentropy arc4random_buf", "Wn.", '.'),

    /* Locks. pthread_once is absent: std::call_once runs any lambda through it. */
    INACTIVE("pthread_mutex_* pthread_mutexattr_init pthread_mutexattr_destroy "
             "pthread_mutexattr_settype pthread_rwlock_* pthread_spin_* mtx_init "
             "mtx_lock mtx_trylock mtx_unlock mtx_destroy", "o.", '.'),
    INACTIVE("pthread_self pthread_equal pthread_key_delete", ".", '.'),
    INACTIVE("pthread_detach _ZNSt6thread6_StateD2Ev", ".", '.'),
    INACTIVE("pthread_attr_init pthread_attr_destroy pthread_attr_setdetachstate "
             "pthread_attr_setstacksize", "o.", '.'),
    INACTIVE("_ZNSt6thread4joinEv _ZNSt6thread6detachEv", "w", '.'),
    INACTIVE("pthread_key_create", "w.", '.'),
    INACTIVE("pthread_cond_signal pthread_cond_broadcast _ZNSt18condition_variable[CD][12]Ev "
             "_ZNSt18condition_variable10notify_*", "o", '.'),

    /* A second return stops the program; see prepare/system.c. */
    INACTIVE("setjmp _setjmp __sigsetjmp", "o.", '.'),

    /* OpenMP. parallel/order.c knows which of these synchronise. */
    INACTIVE("__kmpc_global_thread_num __kmpc_push_num_threads __kmpc_push_proc_bind "
             "__kmpc_serialized_parallel __kmpc_end_serialized_parallel __kmpc_barrier __kmpc_flush "
             "__kmpc_for_static_fini __kmpc_dispatch_init_[48]* __kmpc_dispatch_fini_[48]* "
             "__kmpc_dispatch_deinit __kmpc_single __kmpc_end_single __kmpc_master "
             "__kmpc_end_master __kmpc_masked __kmpc_end_masked __kmpc_ordered __kmpc_end_ordered "
             "adcc_atomic_begin adcc_atomic_end omp_set_num_threads* omp_[gs]et_dynamic* "
             "omp_[gs]et_nested* omp_[gs]et_max_active_levels* omp_set_schedule* omp_get_level* "
             "omp_get_active_level* omp_get_thread_limit* omp_get_team_size* omp_get_wti*_ "
             "omp_get_thread_num_ omp_get_num_threads_ omp_get_max_threads_", ".", '.'),
    INACTIVE("__kmpc_for_static_init_[48]* __kmpc_dispatch_next_[48]*", "..w", '.'),
    INACTIVE("__kmpc_critical __kmpc_critical_with_hint __kmpc_end_critical", "..o.", '.'),
    INACTIVE("omp_init_*lock* omp_destroy_*lock* omp_set_*lock* omp_unset_*lock* omp_test_*lock*",
             "o.", '.'),

    /* The C++ ABI */
    INACTIVE("__cxa_guard_acquire __cxa_guard_release __cxa_guard_abort", "w", '.'),
    INACTIVE("__cxa_atexit __cxa_thread_atexit __cxa_thread_atexit_impl __cxa_pure_virtual "
             "__cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array_new_length "
             "__cxa_allocate_exception __cxa_end_catch __cxa_rethrow _ZSt9terminatev "
             "_ZSt18uncaught_exceptionv _ZSt19uncaught_exceptionsv _ZSt[12][0-9]__throw_* "
             "_ZSt21__glibcxx_assert_fail* _ZSt11_Hash_bytesPKvmm _ZSt15_Fnv_hash_bytesPKvmm "
             "_ZNKSt4hashIeEclEe _ZNSt6chrono3_V212s*_clock3nowEv _ZNSaI[cw]E[CD][12]E* "
             "_ZNSt6thread20hardware_concurrencyEv _ZNSt19_Sp_make_shared_tag5_S_eqE* "
             "_ZNKSt9type_info* _ZNSt3_V21[56]*_categoryEv", ".", '.'),
    INACTIVE("__cxa_throw __cxa_free_exception __cxa_begin_catch __cxa_get_exception_ptr "
             "__cxa_call_unexpected _Unwind_Resume", "o.", '.'),
    INACTIVE("_ZSt17current_exceptionv _ZNSt15__exception_ptr13exception_ptr[CD][12]E* "
             "_ZNSt15__exception_ptr13exception_ptr*_M_* _ZNSt16nested_exceptionD[12]Ev "
             "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE", "s.", '.'),
    INACTIVE("_ZNSt10filesystem* _ZNKSt10filesystem*", "s", '.'),
    INACTIVE("__dynamic_cast", ".", '0'),
    INACTIVE("_ZNSt9exceptionD[12]Ev _ZNSt[19]*_error[CD][12]E[PRv]* _ZNSt9bad_allocD[12]Ev "
             "_ZNSt8bad_castD[12]Ev _ZNSt12out_of_range[CD][12]E[PRv]* "
             "_ZNSt16invalid_argument[CD][12]E[PRv]* _ZNKSt*4whatEv", "o.", '.'),

    INACTIVE("_ZNSt3pmr19new_delete_resourceEv _ZNSt3pmr20null_memory_resourceEv "
             "_ZNSt3pmr15memory_resourceD[12]Ev", ".", '.'),
    INACTIVE("_ZSt8to_charsPcS_[dfe]*", "w.", '.'),
    INACTIVE("_ZSt10from_charsPKcS0_R[dfe]*", "..W.", '.'),

    /* Hash tables keep only sizes and a load factor in their policy. */
    INACTIVE("_ZNKSt8__detail20_Prime_rehash_policy*", "w.", '.'),
    INACTIVE("_ZNSt13random_device* _ZNKSt13random_device*", "o.", '.'),

    /* std::string. The first pattern that matches decides. */
    INACTIVE(STRING("4swapE*") STRING("C[12]EOS4_") STRING("C[12]EOS4_RKS3_"), "ss.", '.'),
    INACTIVE(STRING("aSEOS4_") STRING("6assignEOS4_"), "ss", '0'),
    INACTIVE(STRING("9_M_createERmm"), "sw.", '.'),
    INACTIVE(STRING("7_S_copyE*") STRING("7_S_moveE*") STRING("9_S_assignE*")
             STRING("13_S_copy_charsE*"), "w.", '.'),
    INACTIVE(STRING("10_S_compareEmm") STRING("17_S_to_string_viewE*"), ".", '.'),
    INACTIVE(STRING("13_M_local_dataEv") STRING("16_M_get_allocatorEv")
             CONST_STRING("13_M_local_dataEv") CONST_STRING("16_M_get_allocatorEv"), ".", '0'),
    INACTIVE(STRING("aSE*") STRING("pLE*") STRING("6appendE*") STRING("6assignE*")
             STRING("6insertEm*") STRING("5eraseEmm") STRING("7replaceE*") STRING("9_M_appendE*")
             STRING("10_M_replaceE*") STRING("14_M_replace_auxE*"), "s.", '0'),
    INACTIVE(STRING("[CD][12][EI]*") STRING("[0-9]*") STRING("ixEm"), "s.", '.'),
    INACTIVE(CONST_STRING("6substrEmm"), "s.", '.'),
    INACTIVE(CONST_STRING("4copyE*"), ".w.", '.'),
    INACTIVE(CONST_STRING("*"), ".", '.'),
    INACTIVE("_ZStplIcSt11char_traitsIcESaIcEENSt7__cxx1112basic_string*", "s.", '.'),

    /* Streams and locales */
    INACTIVE("_ZNKSt6locale2id5_M_idEv _ZNKSt6localeeqERKS_", ".", '.'),
    INACTIVE("_ZNKSt7__cxx117collateIcE9transformEPKcS3_ _ZNKSt6locale4name*", "s.", '.'),
    INACTIVE("_ZNKSt7__cxx111[589]basic_*string*3strEv _ZNKRSt7__cxx111[589]basic_*string*3strEv",
             "so", '.'),
    INACTIVE("_ZNSirsER[dfe] _ZNSi10_M_extractI[dfe]E*", "oW", '0'),
    INACTIVE("_ZNSirsER[bstijlmxy] _ZNSi10_M_extractI[bstijlmxy]E* _ZNSi7getlineEPcl* "
             "_ZNSi3getE[PR]c* _ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_RS3_",
             "ow.", '0'),
    INACTIVE("_ZNSi4readEPcl", "oWn", '0'),
    INACTIVE("_ZSt7getlineIc* _ZStrsIc*basic_string*", "os.", '0'),
    INACTIVE("_ZNSolsE* _ZNSo9_M_insertI* _ZNSo3putEc _ZNSo5writeE* _ZNSo5flushEv _ZNSo5seekpE* "
             "_ZNSirsEPF* _ZNSi6ignoreE* _ZNSi5seekgE* _ZNSi5ungetEv _ZNSi7putbackEc "
             "_ZSt4endlIc* _ZSt5flushIc* _ZSt2wsIc* _ZStlsI*St11char_traitsIcE*basic_ostream* "
             "_ZSt16__ostream_insertI* _ZNSt6localeaSERKS_", "o.", '0'),
    INACTIVE("_ZNSi3getEv _ZNSi4peekEv _ZNSi5tellgEv _ZNKSi6gcountEv _ZNSo5tellpEv "
             "_ZNS[io][CD][12]E* _ZNSd[CD][12]E* _ZNS[io]6sentry[CD]* _ZNSt8ios_base[CD][12]Ev "
             "_ZNSt8ios_base4Init* _ZNSt8ios_base7_M_initEv _ZNSt8ios_base15sync_with_stdioEb "
             "_ZNSt9basic_iosIc* _ZNKSt9basic_iosIc* _ZNSt6locale[CD][12]E* _ZNSt6locale7classicEv "
             "_ZNKSt5ctypeIcE13_M_widen_initEv _ZSt9use_facetI* _ZNSt7__cxx111[89]basic_*stream* "
             "_ZNSt7__cxx1115basic_stringbufIc*E[CD][12]E* _ZNSt7__cxx1115basic_stringbufIc*_M_* "
             "_ZNSt14basic_[io]fstreamIc* _ZNSt13basic_fstreamIc* _ZNKSt1[34]basic_*fstreamIc* "
             "_ZNSt13basic_filebufIc*E[CD][12]Ev _ZNSt13basic_filebufIc*4openE* "
             "_ZNSt13basic_filebufIc*5closeEv _ZNSt12__basic_fileIcED[12]Ev "
             "_ZNKSt12__basic_fileIcE7is_openEv", "o.", '.'),

    /* GPUs. A shuffle's derivative is in linearize/warps.c. */
    INACTIVE("llvm.nvvm.barrier.cta.sync.* llvm.nvvm.barrier.cta.red.* llvm.nvvm.bar.warp.sync "
             "llvm.nvvm.membar.cta llvm.nvvm.vote.* llvm.nvvm.activemask llvm.amdgcn.s.barrier "
             "llvm.amdgcn.wave.barrier llvm.amdgcn.sched.barrier llvm.amdgcn.ballot.* "
             "adcc.device.* __assertfail __ockl_get_*", ".", '.'),

    /* Julia */
    INACTIVE("julia.get_pgcstack julia.safepoint julia.typeof julia.write_barrier adcc.gc.hold "
             "jl_mightalias ijl_box_*int[0-9]* ijl_box_char ijl_isa ijl_subtype ijl_gc_collect "
             "ijl_gc_safepoint", ".", '.'),

    /* Rust */
    INACTIVE("__rust_no_alloc_shim_is_unstable_v2 _R*___rust_no_alloc_shim_is_unstable_v2", ".",
             '.'),

    /* flang's input and output. Internal files are character variables. */
    INACTIVE(FLANG("ioBeginInternalFormattedOutput") FLANG("ioBeginInternalListOutput"), "w.", '.'),
    INACTIVE(FLANG("ioBegin*") FLANG("ioCheckUnitNumberInRange*"), ".", '.'),
    INACTIVE(FLANG("ioOutputDescriptor") FLANG("ioOutputAscii") FLANG("ioOutputCharacter")
             FLANG("ioOutputLogical") FLANG("ioOutputInteger*") FLANG("ioOutputReal*")
             FLANG("ioOutputComplex*") FLANG("ioSet*") FLANG("ioEnableHandlers")
             FLANG("ioEndIoStatement") FLANG("ioGetSize") FLANG("ioGetIoLength"), "o.", '.'),
    INACTIVE(FLANG("ioOutputDerivedType") FLANG("ioOutputNamelist"), "op", '.'),
    INACTIVE(FLANG("ioInputInteger") FLANG("ioInputLogical") FLANG("ioInputAscii")
             FLANG("ioInputCharacter") FLANG("ioGetNewUnit") FLANG("ioGetIoMsg"), "ow.", '.'),
    INACTIVE(FLANG("ioInputReal*") FLANG("ioInputComplex*"), "oW", '.'),
    INACTIVE(FLANG("ioInquireCharacter") FLANG("ioInquireLogical") FLANG("ioInquireInteger64"),
             "o.w.", '.'),

    /* flang's stops, inquiries, and reductions to an integer or a truth value */
    INACTIVE(FLANG("StopStatement") FLANG("StopStatementText") FLANG("ReportFatalUserError")
             FLANG("Abort") FLANG("Exit") FLANG("Flush") FLANG("ProgramEndStatement")
             FLANG("CpuTime") FLANG("SystemClock*") FLANG("ArgumentCount") FLANG("RandomInit")
             FLANG("RandomSeedPut") FLANG("RandomSeedDefaultPut") FLANG("Size") FLANG("SizeDim")
             FLANG("LboundDim") FLANG("IsContiguous") FLANG("IsContiguousUpTo")
             FLANG("IsAssumedSize") FLANG("PointerIsAssociated") FLANG("PointerIsAssociatedWith")
             FLANG("ClassIs") FLANG("SameTypeAs") FLANG("ExtendsTypeOf") FLANG("All") FLANG("Any")
             FLANG("Count") FLANG("Parity") FLANG("DotProductLogical") FLANG("SumInteger*")
             FLANG("ProductInteger*") FLANG("M[ai][xn]valInteger*") FLANG("DotProductInteger*")
             FLANG("ModInteger*") FLANG("ModuloInteger*") FLANG("Selected*Kind*")
             FLANG("CharacterCompareScalar*") FLANG("LenTrim[124]") FLANG("Index[124]")
             FLANG("Scan[124]") FLANG("Verify[124]") FLANG("Exponent[0-9]*") FLANG("Spacing*")
             FLANG("Ceiling[0-9]*") FLANG("Floor[0-9]*") FLANG("Nint[0-9]*") FLANG("IsNaN*")
             FLANG("IsFinite*") FLANG("MapException") FLANG("fe*except"), ".", '.'),
    INACTIVE(FLANG("Shape") FLANG("Lbound") FLANG("Ubound"), "w.", '.'),

    /* These allocate a result of positions, counts, truth values or characters. */
    INACTIVE(FLANG("M[ai][xn]loc*") FLANG("Findloc*") FLANG("AllDim") FLANG("AnyDim")
             FLANG("CountDim") FLANG("ParityDim") FLANG("Trim") FLANG("Adjust[lr]")
             FLANG("Repeat"), "o.", '.'),
};

#define FILE_STREAM(member) " _ZNSt1[34]basic_*f*IcSt11char_traitsIcEE" member " "

static const struct channel channels[] = {
    {"printf __printf_chk puts putchar", "", CHANNEL_OUT},
    {"vprintf", ".l", CHANNEL_OUT},
    {"__vprintf_chk", "..l", CHANNEL_OUT},
    {"fprintf __fprintf_chk", "f", CHANNEL_OUT},
    {"vfprintf", "f.l", CHANNEL_OUT},
    {"__vfprintf_chk", "f..l", CHANNEL_OUT},
    {"fputs fputs_unlocked", ".f", CHANNEL_OUT},
    {"fputc putc fputc_unlocked putc_unlocked", "cf", CHANNEL_OUT},
    {"fwrite fwrite_unlocked", "b..f", CHANNEL_OUT},
    {"dprintf __dprintf_chk", "d", CHANNEL_OUT},
    {"vdprintf", "d.l", CHANNEL_OUT},
    {"write pwrite pwrite64 send sendto", "db", CHANNEL_OUT},
    {"writev pwritev pwritev64", "dv", CHANNEL_OUT},

    {"scanf __isoc99_scanf __isoc23_scanf", "", CHANNEL_IN},
    {"fscanf __isoc99_fscanf __isoc23_fscanf fgetc getc fgetc_unlocked getc_unlocked", "f", CHANNEL_IN},
    {"fgets fgets_unlocked getline", "..f", CHANNEL_IN},
    {"fread fread_unlocked __fgets_chk getdelim __getdelim", "...f", CHANNEL_IN},
    {"__fread_chk", "....f", CHANNEL_IN},
    {"read __read_chk pread pread64 readv preadv preadv64 recv recvfrom recvmsg", "d", CHANNEL_IN},
    {"mmap mmap64", "....d", CHANNEL_IN | CHANNEL_OUT},

    {"fopen fopen64" FLANG("ioBeginInternal*"), "s", CHANNEL_OPENS},
    {"setenv", ".e", CHANNEL_OPENS},
    {"putenv", "e", CHANNEL_OPENS},
    {"getenv secure_getenv", "E", CHANNEL_OPENS},
    {"tmpfile tmpfile64", "", CHANNEL_CREATES},
    {"fdopen", "d", CHANNEL_OPENS},
    {FLANG("ioBegin*Formatted*put"), "...u", CHANNEL_OPENS},
    {FLANG("ioBegin*put"), "u", CHANNEL_OPENS},
    {FLANG("ioBeginOpenUnit"), "U", CHANNEL_OPENS},
    {FILE_STREAM("4openEPKc*") FILE_STREAM("C1EPKc*"), ".n", CHANNEL_OPENS},
    {FILE_STREAM("4openERKNSt7__cxx11*") FILE_STREAM("C1ERKNSt7__cxx11*"), ".N", CHANNEL_OPENS},
    {"_ZNSt9basic_iosIc*5rdbufEP* _ZNSt9basic_iosIc*4initEP* _ZNS[iod]C1EP*", ".s", CHANNEL_OPENS},

    {"vsprintf vasprintf", "..l", 0},
    {"vsnprintf", "...l", 0},
    {"__vsprintf_chk", "....l", 0},
    {"__vsnprintf_chk", ".....l", 0},
    {"_ZNSo5writeEPKcl", ".b", 0},
    {FLANG("ioOutputDescriptor"), ".l", 0},
    {"*4core3fmt5write*", "", 0}, /* its writer may hold a descriptor */
};
/* clang-format on */

/* Built on first use and kept for the life of the process. */
static struct {
    struct arena arena;
    const struct names *allocators, *inactive, *numeric, *runtime, *channels;
} indices;

static void build_indices(void)
{
    indices.allocators = NAMES_INDEX(&indices.arena, allocators);
    indices.channels = NAMES_INDEX(&indices.arena, channels);
    indices.runtime = NAMES_INDEX(&indices.arena, own_runtime);
    static const char *const numeric[] = {
        "_* atof strtod strtof strtold strfrom? gcvt nan nan? ?rand48 difftime omp_get_w* isnan* "
        "isinf* "
        "finite* ilogb* l*round* l*rint* *.*",
    };
    indices.numeric = NAMES_INDEX(&indices.arena, numeric);
    indices.inactive = NAMES_INDEX(&indices.arena, inactive);
}

static void need_indices(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_indices);
}

/* A static function that is merely called `free` is the program's own. */
static bool is_private_namesake(LLVMValueRef function)
{
    LLVMLinkage linkage = LLVMGetLinkage(function);
    return (linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage) &&
           llvm_name(function)[0] != '_';
}

/* C has no mangling, so a program's own `times` or `index` is told by the floats in its signature.
 */
static bool is_numeric_namesake(LLVMValueRef function)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    bool numeric = llvm_is_float(LLVMGetReturnType(type));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        numeric |= llvm_is_float(LLVMTypeOf(LLVMGetParam(function, i)));
    return numeric && !names_find(indices.numeric, llvm_name(function));
}

const struct model *model_find(LLVMValueRef function)
{
    if (model_declared(function) || mark_overrides(function))
        return model_declared(function);
    need_indices();
    const char *name = llvm_name(function);
    if (mpi_model(function))
        return mpi_model(function);
    const struct model *allocator = names_find(indices.allocators, name);
    if (allocator)
        return is_private_namesake(function) ? NULL : allocator;
    const struct model *own = names_find(indices.runtime, name);
    if (own)
        return own;
    return LLVMIsDeclaration(function) && !is_numeric_namesake(function)
               ? names_find(indices.inactive, name)
               : NULL;
}

const struct channel *model_channel(LLVMValueRef function)
{
    need_indices();
    return LLVMIsDeclaration(function) && !mark_overrides(function)
               ? names_find(indices.channels, llvm_name(function))
               : NULL;
}

int model_standard_stream(LLVMValueRef global)
{
    static const char *const names[] = {"_ZSt3cin", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"};
    for (int i = 0; i < (int)COUNT(names); i++)
        if (strcmp(llvm_name(global), names[i]) == 0)
            return MIN(i, 2);
    return -1;
}

char model_argument(const struct model *model, unsigned index)
{
    size_t last = strlen(model->arguments) - 1;
    return model->arguments[MIN(index, last)];
}

bool model_writes(const struct model *model, unsigned index)
{
    return !strchr(".pt", model_argument(model, index));
}
