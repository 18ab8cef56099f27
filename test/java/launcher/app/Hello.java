public class Hello {
    public static void main(String[] args) {
        System.out.println("hello " + java.util.List.of(args) + " colour " + System.getProperty("colour") + " boot " + (Hello.class.getClassLoader() == null));
    }
}
