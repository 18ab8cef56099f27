// flags: -Xmx64m -Dbeans.marker=set
// Checks the management beans that libraries read as they start.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import javax.management.ObjectName;

public class ManagementBeans {
    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    public static void main(String[] args) throws Exception {
        var runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println("pid " + (runtime.getPid() == ProcessHandle.current().pid()) + " " + runtime.getName().startsWith(runtime.getPid() + "@"));
        System.out.println("arguments " + runtime.getInputArguments().contains("-Dbeans.marker=set"));
        System.out.println("clock " + (Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 60_000));

        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        System.out.println("heap " + (heap.getMax() == Runtime.getRuntime().maxMemory()) + " " + (heap.getCommitted() > 0));
        System.out.println("other memory " + (ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > 0));
        System.out.println("pools " + ManagementFactory.getMemoryPoolMXBeans().stream().anyMatch(pool -> pool.getUsage().getUsed() > 0));
        long before = collections();
        System.gc();
        System.out.println("collections " + (collections() > before));

        var threads = ManagementFactory.getThreadMXBean();
        System.out.println("threads that are not daemons " + (threads.getThreadCount() - threads.getDaemonThreadCount()));
        System.out.println("processor time " + (threads.getCurrentThreadCpuTime() > 0));
        System.out.println("processors " + (ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() == Runtime.getRuntime().availableProcessors()));

        var diagnostic = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : new String[] {"MaxHeapSize", "UseCompressedOops", "ObjectAlignmentInBytes", "NoSuchFlag"}) {
            try {
                System.out.println(name + " " + diagnostic.getVMOption(name).getValue());
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }
        Object pid = ManagementFactory.getPlatformMBeanServer().getAttribute(new ObjectName("java.lang:type=Runtime"), "Pid");
        System.out.println("server " + pid.equals(runtime.getPid()));
    }
}
